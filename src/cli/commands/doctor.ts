import type { Commands } from '../command.ts'

export const doctorCommands: Commands = {
  doctor: {
    summary: 'Check this machine and its station, and say how to mend them',
    details:
      'It checks Node, git, the disk, agents and their logins, reachability and clocks, and spends no tokens. ' +
      'The exit status is 1 if a check failed.',
    examples: ['doctor', 'doctor --json'],
    define: (command, cli) => command.action(async () => (await import('../doctor/run.ts')).runDoctor(cli)),
  },
}
