import { type AssignmentInfo, hostOf, outcomeLines } from '../../output/model/assignment.ts'
import { nextStep, shortId } from '../../output/model/lines.ts'
import { attachTo } from '../attach.ts'
import type { CommandDefinition, Commands } from '../command.ts'
import { showRows } from '../listing.ts'

const nameArgument = ['<name>', 'a persona, or an assignment'] as const
const crewOption = ['--crew', "everyone's work, not only your own"] as const

const ended = { lines: (assignments: AssignmentInfo[]) => assignments.flatMap(outcomeLines) }
const named = (assignment: AssignmentInfo) => `${hostOf(assignment)} (${shortId(assignment.id)})`

const pauseOrResumeCommand = (
  operation: 'shutup' | 'resume',
  summary: string,
  details: string,
): CommandDefinition => ({
  summary,
  details,
  examples: [operation, `${operation} forge`, `${operation} --crew`],
  define: (command, cli) =>
    command
      .argument('[name]', 'a persona, or an assignment (default: all your own work)')
      .option(...crewOption)
      .action(async (name, options) => {
        const agents = await (await cli.connect())[operation]({ ...options, name })
        const which = agents.map(named).join(', ') || 'nobody, as no agent is at work'
        if (operation === 'resume') return cli.show(agents, () => [`Resumed ${which}.`])
        const undo = ['resume', name, options.crew && '--crew'].filter(Boolean).join(' ')
        await cli.show(agents, () => [
          `Paused ${which}.${name ? '' : ' Agents that are summoned from now on wait too.'}`,
          nextStep('To go on', undo),
        ])
      }),
})

export const controlCommands: Commands = {
  attach: {
    summary: "Watch a live agent's screen, and type to it",
    details:
      'Each line is a message from you, which it gets when its turn ends. Start a line with ! to have it heard at ' +
      'once. Ctrl-D or Ctrl-C leaves it running.',
    examples: ['attach forge'],
    define: (command, cli) => command.argument(...nameArgument).action((name) => attachTo(cli, name)),
  },

  reset: {
    summary: 'Give an agent a fresh context, and brief it again',
    details: 'Its worktree and its unread mail stay.',
    examples: ['reset forge'],
    define: (command, cli) =>
      command.argument(...nameArgument).action(async (name) => {
        const assignment = await (await cli.connect()).reset({ name })
        await cli.show(assignment, () => [`Asked for a reset of ${named(assignment)}.`])
      }),
  },

  shutup: pauseOrResumeCommand(
    'shutup',
    "Pause agents' turns",
    'A turn that is under way is cancelled. Mail waits, and commands go on.',
  ),
  resume: pauseOrResumeCommand(
    'resume',
    'Let agents take turns again',
    'An agent that needed a login, ran out of quota or crashed tries again.',
  ),

  release: {
    summary: 'End assignments that are running or queued',
    details:
      'Whatever they have summoned ends too. An agent gets one closing turn. What they have changed still comes back.',
    examples: ['release harbor', 'release --all --crew'],
    define: (command, cli) =>
      command
        .argument('[name]', 'a persona, or an assignment')
        .option('--all', 'everything that you summoned')
        .option('--crew', "with --all, everyone's work")
        .action(async (name, options) =>
          showRows(cli, await (await cli.connect()).release({ ...options, name }), {
            ...ended,
            none: 'There was nothing to release.',
          }),
        ),
  },

  clear: {
    summary: 'End all your assignments at once, with no closing turn',
    details: 'History and memory stay, and what they have changed still comes back.',
    examples: ['clear', 'clear --crew'],
    define: (command, cli) =>
      command.option(...crewOption).action(async (options) =>
        showRows(cli, await (await cli.connect()).clear(options), {
          ...ended,
          none: 'There was nothing to clear.',
        }),
      ),
  },
}
