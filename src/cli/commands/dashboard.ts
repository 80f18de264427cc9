import { pathToFileURL } from 'node:url'
import { CrewError } from '../../base/errors.ts'
import { packageFile } from '../../base/package-file.ts'
import { start } from '../../client/lifecycle.ts'
import type * as Dashboard from '../../dashboard/main.ts'
import type { Commands } from '../command.ts'
import type { Invocation } from '../invocation.ts'

/** Imports by URL, which keeps the dashboard out of the bundle that every other command has to load. */
const loadDashboard = (): Promise<typeof Dashboard> =>
  import(pathToFileURL(packageFile('dist/dashboard/main.js')).href)

/**
 * Opens the dashboard, and resolves when the user quits. `input` is put on its command line, and `attach` is
 * the assignment whose tab opens first.
 */
export async function openDashboard(
  cli: Invocation,
  options: { input?: string; attach?: string } = {},
): Promise<void> {
  if (cli.json || !process.stdin.isTTY || !cli.out.isTerminal || process.env.TERM === 'dumb')
    throw new CrewError(
      'no-terminal',
      'The dashboard needs a terminal. In a script, use `crewmesh status`, `assignments` and `approvals`.',
    )
  await start({ home: cli.home })
  const { runDashboard } = await loadDashboard()
  const { isRunning } = await runDashboard({ ...options, home: cli.home })
  await cli.note(
    isRunning
      ? 'The station and its agents are still running. Come back with `crewmesh`.'
      : 'The station is stopped. `crewmesh` starts it again.',
  )
}

export const dashboardCommands: Commands = {
  dashboard: {
    summary: 'See and steer the whole crew from this terminal',
    details:
      'It starts the station if that is stopped. Press ? for its keys. Quitting leaves agents running.',
    examples: ['dashboard'],
    define: (command, cli) => command.action(() => openDashboard(cli)),
  },
}
