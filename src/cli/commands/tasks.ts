import { CrewError } from '../../base/errors.ts'
import type { Input, Output } from '../../client/types.ts'
import { caution, faint, good, shortId, state } from '../../output/model/lines.ts'
import { eventLines } from '../../output/model/records.ts'
import { excerpt } from '../../output/model/table.ts'
import { shipPackageLines, taskStatusLines } from '../../output/model/task.ts'
import { table } from '../../output/terminal/table.ts'
import type { CommandDefinition, Commands } from '../command.ts'
import { confirm } from '../confirm.ts'
import { unlessInterrupted } from '../interruption.ts'
import type { Invocation } from '../invocation.ts'
import { showListing } from '../listing.ts'
import { keyOption, projectOption, withListingOptions } from '../options.ts'
import { textOrStdin } from '../stdin.ts'
import { repeated } from '../values.ts'

const idArgument = ['<id>', 'the task'] as const
const classOption = ['--class <class>', 'trivial, standard or complex'] as const
const personaOption = ['--persona <name>', 'who is to implement it'] as const
const waitOption = [
  '--wait',
  'until it is ready or needs a person; exit with 3 unless it is ready or shipped',
] as const

async function waitForTask(cli: Invocation, id: string): Promise<Output<'taskShow'>> {
  const crew = await cli.connect()
  const task = await unlessInterrupted(
    () => crew.taskShow({ id, wait: true }),
    `task show ${shortId(id)} --wait`,
  )
  if (task.state !== 'ready' && task.state !== 'shipped') cli.endAs('rejected')
  return task
}

const stopCommand = (
  operation: 'taskHold' | 'taskCancel',
  summary: string,
  example: string,
): CommandDefinition => ({
  summary,
  examples: [example],
  define: (command, cli) =>
    command
      .argument(...idArgument)
      .argument('[reason]', 'why')
      .action(async (id, reason) => {
        const task = await (await cli.connect())[operation]({
          id,
          reason: reason && (await textOrStdin(cli, reason)),
        })
        await cli.show(task, () => taskStatusLines(task))
      }),
})

async function ship(cli: Invocation, id: string, isApproved: boolean): Promise<void> {
  const crew = await cli.connect()
  const shown = await crew.taskShow({ id })
  await cli.liveOutput.print(shipPackageLines(shown))
  if (!isApproved && !shown.gate && (shown.state === 'ready' || shown.state === 'held')) {
    if (!process.stdin.isTTY)
      throw new CrewError(
        'not-confirmed',
        `Nothing was shipped. To merge this, run \`crewmesh task ship ${shortId(shown.id)} --yes\`.`,
      )
    if (!(await confirm(`Merge it into ${shown.target}?`))) {
      const held = await crew.taskHold({ id })
      return cli.show(held, () => taskStatusLines(held))
    }
  } else if (!isApproved && shown.gate)
    throw new CrewError('gate-closed', `The ${shown.gate} gate is closed. ${shown.reason ?? ''}`)
  const task = await unlessInterrupted(
    () => crew.taskShip({ id, tree: shown.tree ?? '' }),
    `task ship ${shortId(shown.id)}`,
  )
  await cli.show(task, () => [
    [good('Shipped'), `: ${task.target} has it as ${shortId(task.commit ?? '')}. Nothing was pushed.`],
  ])
}

export const taskCommands: Commands = {
  task: {
    summary: 'Take a change through triage, research, design, implementation, review and shipping',
    commands: {
      new: {
        summary: 'Start a task',
        details:
          'It starts from the last commit of its target, under the rules in that commit. The station summons whoever each phase needs.',
        examples: ["task new 'Tokens must expire on time' --wait", "task new 'Fix the typo' --class trivial"],
        define: (command, cli) =>
          command
            .argument('<text>', 'what is wanted; - reads stdin')
            .option(...classOption)
            .option('--trust <level>', 'interactive asks a person at every gate, autonomous only to ship')
            .option(
              '--ask <gates>',
              'also ask at these: triage, research, design, implement, review',
              repeated,
            )
            .option(...personaOption)
            .option('--owner <path-or-subsystem>', 'have its owner implement it')
            .option('--target <branch>', 'the branch to ship to (default: the one checked out)')
            .option(...waitOption)
            .option(...projectOption)
            .option(...keyOption)
            .action(async (text, { wait, ask, ...options }) => {
              const input = {
                ...options,
                ask: ask?.flatMap((gates) => gates.split(',')),
                text: await textOrStdin(cli, text),
              }
              const made = await (await cli.connect()).taskNew(input as Input<'taskNew'>)
              await cli.note(
                ...made.warnings.map(caution),
                ...(wait ? [faint(`Task ${shortId(made.id)} has begun.`)] : []),
              )
              const task = wait ? { ...(await waitForTask(cli, made.id)), warnings: made.warnings } : made
              await cli.show(task, () => taskStatusLines(task))
            }),
      },
      list: {
        summary: 'List tasks, oldest first',
        examples: ['task list'],
        define: (command, cli) =>
          withListingOptions(command).action(async (options) => {
            const crew = await cli.connect()
            await showListing(cli, {
              limit: options.limit,
              fetch: (limit) => crew.taskList({ ...options, limit }),
              none: 'No tasks. Start one with `crewmesh task new`.',
              lines: (tasks) =>
                table(tasks, {
                  id: ({ id }) => shortId(id),
                  state: (task) => state(task.state),
                  phase: ({ phase }) => phase,
                  class: (task) => task.class,
                  task: ({ text }) => excerpt(text),
                }),
            })
          }),
      },
      show: {
        summary: "Tell a task's whole story",
        examples: ['task show 5d1c07aa'],
        define: (command, cli) =>
          command
            .argument(...idArgument)
            .option(...waitOption)
            .action(async (id, { wait }) => {
              const task = await (wait ? waitForTask(cli, id) : (await cli.connect()).taskShow({ id }))
              await cli.show(task, () => [
                ...task.events.flatMap(eventLines),
                '',
                ...shipPackageLines(task),
                '',
                ...taskStatusLines(task),
              ])
            }),
      },
      advance: {
        summary: 'Approve a gate, supply its evidence, or have what failed tried again',
        details:
          'It also lifts a hold. With words, a change that has been made goes back to its implementer. If the gate stays closed, it exits with 3.',
        examples: [
          'task advance 5d1c07aa',
          "task advance 5d1c07aa --file src/auth.ts --leaves-alone 'the session store'",
          "task advance 5d1c07aa 'Keep the old name as an alias'",
        ],
        define: (command, cli) =>
          command
            .argument(...idArgument)
            .argument('[text]', 'words for the next try')
            .option(...classOption)
            .option('--report <id>', 'the research or, with --file, the design')
            .option(
              '--file <path>',
              'a path or glob that the design changes, from the top of the project',
              repeated,
            )
            .option('--leaves-alone <text>', 'what the design does not change')
            .option('--ref <ref-or-assignment>', 'the change itself')
            .option(...personaOption)
            .action(async (id, text, { file, ...options }) => {
              const input = { ...options, id, files: file, text: text && (await textOrStdin(cli, text)) }
              const task = await (await cli.connect()).taskAdvance(input as Input<'taskAdvance'>)
              await cli.show(task, () => taskStatusLines(task))
            }),
      },
      waive: {
        summary: 'Open a gate without its evidence, for a reason that stays in the record',
        details: 'The gate is research, design, checks, review, scope, guard, or the name of one check.',
        examples: ["task waive 5d1c07aa review 'We have one model family'"],
        define: (command, cli) =>
          command
            .argument(...idArgument)
            .argument('<gate>', 'the gate')
            .argument('<reason>', 'why; - reads stdin')
            .action(async (id, gate, reason) => {
              const task = await (await cli.connect()).taskWaive({
                id,
                gate,
                reason: await textOrStdin(cli, reason),
              })
              await cli.show(task, () => taskStatusLines(task))
            }),
      },
      ship: {
        summary: 'Show what a task comes to, and merge or hold it',
        details:
          'If the target has moved, the merged tree is checked first. It never overwrites uncommitted work, and never pushes.',
        examples: ['task ship 5d1c07aa'],
        define: (command, cli) =>
          command
            .argument(...idArgument)
            .option('-y, --yes', 'merge without asking')
            .action((id, { yes = false }) => ship(cli, id, yes)),
      },
      hold: stopCommand(
        'taskHold',
        'Start nothing more for a task until it is advanced',
        "task hold 5d1c07aa 'After the release'",
      ),
      cancel: stopCommand(
        'taskCancel',
        'End a task and release its personas; its branch stays',
        'task cancel 5d1c07aa',
      ),
    },
  },
}
