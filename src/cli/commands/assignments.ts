import { type AssignmentInfo, formatUsage, hostOf } from '../../output/model/assignment.ts'
import { counted, faint, shortId, state, strong } from '../../output/model/lines.ts'
import { formatTime } from '../../output/model/measures.ts'
import { excerpt } from '../../output/model/table.ts'
import { table } from '../../output/terminal/table.ts'
import type { Commands } from '../command.ts'
import { contentDetails, showContent } from '../content.ts'
import { showListing } from '../listing.ts'
import { projectOption, withListingOptions } from '../options.ts'

const idArgument = ['<id>', 'the assignment'] as const

const assignmentTable = (assignments: AssignmentInfo[]) =>
  table(assignments, {
    id: ({ id }) => strong(shortId(id)),
    time: ({ time }) => faint(formatTime(time)),
    persona: hostOf,
    from: ({ from }) => from,
    state: (assignment) => state(assignment.state),
    verdict: ({ verdict }) => verdict && state(verdict),
    used: formatUsage,
    branch: ({ branch }) => branch,
    task: ({ task }) => excerpt(task),
  })

export const assignmentCommands: Commands = {
  assignments: {
    summary: 'List assignments, oldest first',
    examples: ['assignments', 'assignments --all-projects --limit 100'],
    define: (command, cli) =>
      withListingOptions(command).action(async (options) => {
        const crew = await cli.connect()
        await showListing(cli, {
          limit: options.limit,
          fetch: (limit) => crew.assignments({ ...options, limit }),
          none: 'No assignments. Start one with `crewmesh summon`.',
          lines: assignmentTable,
        })
      }),
  },

  diff: {
    summary: 'Show what a persona, a task or a plan changed, as a patch',
    details: contentDetails,
    examples: ['diff 3fa81c07', 'diff 3fa81c07 > change.patch'],
    define: (command, cli) =>
      command.argument(...idArgument).action(async (id) => {
        if (!(await showContent(cli, (await cli.connect()).diff({ id }))))
          await cli.note('It changed nothing.')
      }),
  },

  apply: {
    summary: "Put a persona's or a plan's changes into your working tree",
    details: 'Your own uncommitted changes stay. On a conflict, nothing is changed.',
    examples: ['apply 3fa81c07'],
    define: (command, cli) =>
      command
        .argument(...idArgument)
        .option(...projectOption)
        .action(async (id, options) => {
          const applied = await (await cli.connect()).apply({ ...options, id })
          const { files } = applied
          await cli.show(applied, () =>
            files.length > 0
              ? [`Changed ${counted(files.length, 'file')}:`, ...files.map((file) => `  ${file}`)]
              : ['There was nothing to change.'],
          )
        }),
  },

  screen: {
    summary: "Show a persona's output, from its current or latest assignment",
    details: contentDetails,
    examples: ['screen harbor --follow'],
    define: (command, cli) =>
      command
        .argument('<name>', 'a persona, or an assignment')
        .option('--follow', 'keep printing until the assignment ends')
        .action(async (name, options) => {
          const output = (await cli.connect()).screen({ ...options, name })
          if (!(await showContent(cli, output, options))) await cli.note('It has printed nothing.')
        }),
  },
}
