import type { Commands } from '../command.ts'
import { everything, showListing } from '../listing.ts'
import { keyOption, withListingOptions } from '../options.ts'
import { shortId } from '../output/lines.ts'
import { memoryLines } from '../output/records.ts'
import { textOf } from '../stdin.ts'
import { count } from '../values.ts'

const personaArgument = ['<persona>', 'whose memory'] as const
const idArgument = ['<id>', 'the memory'] as const
const pinOption = ['--pin', 'put it first among the matches'] as const

export const memoryCommands: Commands = {
  memory: {
    summary: 'Keep what a persona should remember, on every station',
    commands: {
      add: {
        summary: 'Add a memory',
        examples: ["memory add harbor 'the auth tests need a fixed clock' --priority 8 --pin"],
        define: (command, cli) =>
          command
            .argument(...personaArgument)
            .argument('<text>', 'what to remember; - reads stdin')
            .option('--priority <1-10>', 'how much it matters (default: 5)', count)
            .option(...pinOption)
            .option('--type <type>', 'a label, such as decision or pitfall (default: note)')
            .option('--project <name-or-path>', 'keep it for this project only')
            .option(...keyOption)
            .action(async (persona, text, { pin, ...options }) => {
              const crew = await cli.connect()
              const added = await crew.memoryAdd({
                ...options,
                persona,
                text: await textOf(cli, text),
                pinned: pin,
              })
              await cli.show(added, () => [`Added memory ${shortId(added.id)}.`])
            }),
      },
      search: {
        summary: 'Find memories, best first',
        examples: ["memory search harbor 'auth tests' --limit 5"],
        define: (command, cli) =>
          withListingOptions(
            command.argument(...personaArgument).argument('[query]', 'words to look for; - reads stdin'),
          ).action(async (persona, typed, options) => {
            const crew = await cli.connect()
            const query = await textOf(cli, typed)
            await showListing(cli, {
              limit: options.limit,
              fetch: (limit = everything) => crew.memorySearch({ ...options, persona, query, limit }),
              isRanked: true,
              none: query ? 'No memory matches.' : 'No memories.',
              lines: (memories) => memories.flatMap(memoryLines),
            })
          }),
      },
      edit: {
        summary: 'Change a memory',
        details: 'What is not given stays as it is.',
        examples: ["memory edit 41c7d2b8 'the auth tests set their own clock' --no-pin"],
        define: (command, cli) =>
          command
            .argument(...idArgument)
            .argument('[text]', 'its new text; - reads stdin')
            .option('--priority <1-10>', 'its new priority', count)
            .option(...pinOption)
            .option('--no-pin', 'unpin it')
            .option('--type <type>', 'its new label')
            .action(async (id, text, { pin, ...options }) => {
              const crew = await cli.connect()
              const edited = await crew.memoryEdit({
                ...options,
                id,
                text: await textOf(cli, text),
                pinned: pin,
              })
              await cli.show(edited, () => memoryLines(edited))
            }),
      },
      forget: {
        summary: 'Forget a memory',
        examples: ['memory forget 41c7d2b8'],
        define: (command, cli) =>
          command.argument(...idArgument).action(async (id) => {
            const forgotten = await (await cli.connect()).memoryForget({ id })
            await cli.show(forgotten, () => [`Forgot memory ${shortId(forgotten.id)}.`])
          }),
      },
    },
  },
}
