import { InvalidArgumentError } from 'commander'
import type { Commands } from '../command.ts'

const actions = () => import('../service/actions.ts')

function managerName(typed: string) {
  if (typed === 'systemd' || typed === 'launchd') return typed
  throw new InvalidArgumentError('Give systemd or launchd.')
}

const managerOption = [
  '--manager <name>',
  "systemd or launchd (default: this system's)",
  managerName,
] as const

export const serviceCommands: Commands = {
  service: {
    summary: 'Keep the station running, with systemd or launchd',
    commands: {
      install: {
        summary: 'Start the station at login and after a crash',
        details:
          'It writes a systemd user unit or a launchd agent, and restarts the station under it. The service gets ' +
          "this shell's PATH and none of its other variables. `crewmesh stop` holds until the service next starts.",
        examples: ['service install', 'service install --print'],
        define: (command, cli) =>
          command
            .option('--print', "print the service's file, and change nothing")
            .option(...managerOption)
            .action(async (options) => (await actions()).installService(cli, options)),
      },
      uninstall: {
        summary: 'Stop the service and remove it',
        examples: ['service uninstall'],
        define: (command, cli) =>
          command
            .option('--print', 'say what would be done, and change nothing')
            .option(...managerOption)
            .action(async (options) => (await actions()).uninstallService(cli, options)),
      },
      run: {
        summary: 'Run the station for a service manager',
        details: 'Like `start --foreground`, but the exit status is 0 if the station is already running.',
        examples: ['service run'],
        define: (command, cli) => command.action(async () => (await actions()).runService(cli)),
      },
    },
  },
}
