import { existsSync } from 'node:fs'
import { homeLayout, resolveHome } from '../base/home.ts'
import type { Command } from './command.ts'
import { showStatus } from './commands/status.ts'
import type { Invocation } from './invocation.ts'

/**
 * Runs `crewmesh` with no command. It asks questions and starts the station only for a person at a terminal.
 */
export async function runWithoutCommand(cli: Invocation, program: Command): Promise<void> {
  const isPersona = process.env.CREWMESH_TOKEN !== undefined
  const isInCrew = isPersona || existsSync(homeLayout(resolveHome(cli.home)).settings)
  const isAtTerminal =
    process.stdin.isTTY && cli.out.isTerminal && cli.err.isTerminal && process.env.TERM !== 'dumb'
  if (isAtTerminal && !cli.json && !isPersona)
    return (await import('./first-run/run.ts')).setUpAndOpenDashboard(cli, isInCrew)
  return isInCrew || cli.json ? showStatus(cli) : program.help()
}
