import { Command as Commander } from 'commander'
import { release } from '../base/release.ts'
import { addCommand, type Command, type Commands, listExamples, throwOnMisuse } from './command.ts'
import { approvalCommands } from './commands/approvals.ts'
import { assignmentCommands } from './commands/assignments.ts'
import { channelCommands } from './commands/channels.ts'
import { claimCommands } from './commands/claims.ts'
import { completionCommands } from './commands/completion.ts'
import { controlCommands } from './commands/controls.ts'
import { dashboardCommands } from './commands/dashboard.ts'
import { demoCommands } from './commands/demo.ts'
import { doctorCommands } from './commands/doctor.ts'
import { historyCommands } from './commands/history.ts'
import { instructionCommands } from './commands/instructions.ts'
import { mailCommands } from './commands/mail.ts'
import { mcpCommands } from './commands/mcp.ts'
import { membershipCommands } from './commands/membership.ts'
import { memoryCommands } from './commands/memory.ts'
import { personaCommands } from './commands/personas.ts'
import { planCommands } from './commands/plans.ts'
import { reportCommands } from './commands/reports.ts'
import { retentionCommands } from './commands/retention.ts'
import { serviceCommands } from './commands/service.ts'
import { stationCommands } from './commands/stations.ts'
import { statusCommands } from './commands/status.ts'
import { summonCommands } from './commands/summon.ts'
import { taskCommands } from './commands/tasks.ts'
import { threadCommands } from './commands/threads.ts'
import { verdictCommands } from './commands/verdicts.ts'
import { Invocation } from './invocation.ts'

/** Every command, under its heading in the help and the reference. */
export const sections: Record<string, Commands> = {
  Stations: {
    ...stationCommands,
    ...statusCommands,
    ...membershipCommands,
    ...retentionCommands,
    ...doctorCommands,
    ...serviceCommands,
    ...completionCommands(() => buildProgram(new Invocation([]))),
    ...demoCommands,
  },
  'Personas and assignments': {
    ...personaCommands,
    ...summonCommands,
    ...assignmentCommands,
    ...controlCommands,
    ...approvalCommands,
    ...instructionCommands,
  },
  'Talk, reports, verdicts and memory': {
    ...mailCommands,
    ...channelCommands,
    ...threadCommands,
    ...historyCommands,
    ...reportCommands,
    ...verdictCommands,
    ...memoryCommands,
  },
  Workflow: { ...taskCommands, ...planCommands, ...claimCommands },
  Interfaces: { ...dashboardCommands, ...mcpCommands },
}

const firstSteps = [
  'laptop$   crewmesh    # in a terminal: sets up, then opens the dashboard',
  'buildbox$ crewmesh init && crewmesh invite',
  'laptop$   crewmesh join INVITE',
  "buildbox$ crewmesh persona add harbor --role tester --run 'npm test'",
  "laptop$   crewmesh summon harbor 'check my change' --wait",
]

export async function buildProgram(cli: Invocation): Promise<Command> {
  // The cast changes only the types: those of extra-typings follow what each command declares.
  const program = new Commander('crewmesh') as unknown as Command
  program
    .description('Joins the coding agents on several machines into one crew.')
    .option('--home <dir>', "the station's folder (default: CREWMESH_HOME, or ~/.crewmesh)")
    .option('--json', 'print the result or the error as JSON')
    .on('option:home', (home) => {
      cli.home = home
    })
    .helpOption('-h, --help', 'show help')
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .configureOutput({ writeOut: (text) => void cli.out.write(text).catch(() => {}), outputError: () => {} })
    .addHelpText('after', listExamples(firstSteps))
  throwOnMisuse(program)

  // Declaring every command takes milliseconds, so if the first word names one, only that one is declared.
  const { firstWord = '' } = cli
  const isKnown = Object.values(sections).some((commands) => Object.hasOwn(commands, firstWord))
  for (const [heading, commands] of Object.entries(sections)) {
    program.commandsGroup(`${heading}:`)
    for (const [name, definition] of Object.entries(commands))
      if (!isKnown || name === firstWord) addCommand(program, name, definition, cli)
  }
  if (isKnown) return program

  program.version(
    cli.json ? JSON.stringify({ version: release }) : release,
    '-V, --version',
    'show the version',
  )
  program.commandsGroup('Help:').helpCommand('help [command]', "Show a command's options and examples")
  if (cli.firstWord === undefined)
    program.action(async () => (await import('./no-command.ts')).runWithoutCommand(cli, program))
  return program
}
