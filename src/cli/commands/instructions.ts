import { faint, quoted, strong } from '../../output/model/lines.ts'
import { formatTime } from '../../output/model/measures.ts'
import type { Commands } from '../command.ts'
import { projectOption } from '../options.ts'
import { textOrStdin } from '../stdin.ts'

const everyProject = ['--all-projects', 'those for every project, even inside a repository'] as const

export const instructionCommands: Commands = {
  instructions: {
    summary: 'What every agent is told about a project',
    commands: {
      set: {
        summary: "Replace a project's instructions",
        details: "Agents that allow this station get them from their next turn on. '' removes them.",
        examples: ["instructions set 'Use pnpm. Never edit src/generated.'", 'instructions set - < CREW.md'],
        define: (command, cli) =>
          command
            .argument('<text>', 'the instructions; - reads stdin')
            .option(...projectOption)
            .option(...everyProject)
            .action(async (text, options) => {
              const set = await (await cli.connect()).instructionsSet({
                ...options,
                text: await textOrStdin(cli, text),
              })
              await cli.show(set, () => [`Set the instructions for ${set.project ?? 'every project'}.`])
            }),
      },
      show: {
        summary: "Show a project's instructions",
        examples: ['instructions show'],
        define: (command, cli) =>
          command
            .option(...projectOption)
            .option(...everyProject)
            .action(async (options) => {
              const found = await (await cli.connect()).instructionsShow(options)
              await cli.show(found, () =>
                found
                  ? [
                      [
                        faint(`${formatTime(found.time)}  `),
                        strong(found.by),
                        `  for ${found.project ?? 'every project'}`,
                      ],
                      ...quoted(found.text),
                    ]
                  : ['There are none. Write some with `crewmesh instructions set`.'],
              )
            }),
      },
    },
  },
}
