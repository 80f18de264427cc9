import { Readable } from 'node:stream'
import { shortId } from '../../output/model/lines.ts'
import { memoryLines } from '../../output/model/records.ts'
import type { Command, Commands } from '../command.ts'
import { showContent } from '../content.ts'
import { noLimit, showListing } from '../listing.ts'
import { keyOption, withListingOptions } from '../options.ts'
import { textOrStdin } from '../stdin.ts'
import { fileText, writeNewFile } from '../text-files.ts'
import { count } from '../values.ts'

const idArgument = ['<id>', 'the memory'] as const
const pinOption = ['--pin', 'put it first, and in every briefing'] as const

/** `memory` and `kb` have the same commands. Those of `memory` name a persona first. */
function commandsOf(group: 'memory' | 'kb'): Commands {
  const [isShared, who] = group === 'kb' ? [true, ''] : [false, ' harbor']
  const owned = (command: Command) => {
    if (!isShared) command.argument('<persona>', 'whose memory')
    return command
  }
  /** Returns the persona (`all` for `kb`) and the argument that follows it. */
  const given = ({ args }: { args: string[] }) =>
    (isShared ? ['all', ...args] : args) as [string, string | undefined]

  return {
    add: {
      summary: 'Add a memory',
      examples: [`${group} add${who} 'the auth tests need a fixed clock' --priority 8 --pin`],
      define(command, cli) {
        const add = owned(command)
          .argument('<text>', 'what to remember; - reads stdin')
          .option('--priority <1-10>', 'how much it matters (default: 5)', count)
          .option(...pinOption)
          .option('--type <type>', 'a label, such as decision or pitfall (default: note)')
          .option('--project <name-or-path>', 'keep it for this project only')
          .option(...keyOption)
        add.action(async () => {
          const [persona, text = ''] = given(add)
          const { pin, ...options } = add.opts()
          const crew = await cli.connect()
          const added = await crew.memoryAdd({
            ...options,
            persona,
            text: await textOrStdin(cli, text),
            pinned: pin,
          })
          await cli.show(added, () => [`Added memory ${shortId(added.id)}.`])
        })
      },
    },
    search: {
      summary: 'Find memories, best first',
      examples: [`${group} search${who} 'auth tests' --limit 5`],
      define(command, cli) {
        const search = withListingOptions(
          owned(command).argument('[query]', 'words to look for; - reads stdin'),
        )
        search.action(async () => {
          const [persona, typed] = given(search)
          const options = search.opts()
          const crew = await cli.connect()
          const query = await textOrStdin(cli, typed)
          await showListing(cli, {
            limit: options.limit,
            fetch: (limit = noLimit) => crew.memorySearch({ ...options, persona, query, limit }),
            isRanked: true,
            none: query ? 'No memory matches.' : 'No memories.',
            lines: (memories) => memories.flatMap(memoryLines),
          })
        })
      },
    },
    edit: {
      summary: 'Change a memory',
      details: 'What is not given stays as it is.',
      examples: [`${group} edit 41c7d2b8 'the auth tests set their own clock' --no-pin`],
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
              text: await textOrStdin(cli, text),
              pinned: pin,
            })
            await cli.show(edited, () => memoryLines(edited))
          }),
    },
    forget: {
      summary: 'Forget a memory',
      examples: [`${group} forget 41c7d2b8`],
      define: (command, cli) =>
        command.argument(...idArgument).action(async (id) => {
          const forgotten = await (await cli.connect()).memoryForget({ id })
          await cli.show(forgotten, () => [`Forgot memory ${shortId(forgotten.id)}.`])
        }),
    },
    import: {
      summary: 'Add the memories in a Markdown or JSON Lines file',
      details: 'In Markdown, each list item or paragraph is one. What is already known is skipped.',
      examples: [`${group} import${who} notes.md`],
      define(command, cli) {
        const load = owned(command)
          .argument('[file]', 'default: stdin')
          .option('--project <name-or-path>', 'keep them for this project only')
        load.action(async () => {
          const [persona, file = '-'] = given(load)
          const crew = await cli.connect()
          const content = await fileText(cli, file)
          const result = await crew.memoryImport({ ...load.opts(), persona, content })
          await cli.show(result, () => [`Added ${result.added}; ${result.skipped} known already.`])
        })
      },
    },
    export: {
      summary: 'Write all memories as Markdown or JSON Lines',
      examples: [`${group} export${who} notes.md`, `${group} export${who} --format jsonl`],
      define(command, cli) {
        const save = owned(command)
          .argument('[file]', 'default: stdout')
          .option(
            '--format <format>',
            'markdown or jsonl (default: by the name of the file, or else markdown)',
          )
          .option('--force', 'replace the file if it exists')
        save.action(async () => {
          const [persona, file = '-'] = given(save)
          const { format = /\.(?:jsonl?|ndjson)$/i.test(file) ? 'jsonl' : 'markdown', force } = save.opts()
          const exported = await (await cli.connect()).memoryExport({ persona, format: format as 'jsonl' })
          if (file === '-')
            return void (await (cli.json
              ? cli.out.json(exported)
              : showContent(cli, Readable.from(Buffer.from(exported.content)))))
          await writeNewFile(file, exported.content, force)
          await cli.show({ count: exported.count, file }, () => [`Wrote ${exported.count} to ${file}.`])
        })
      },
    },
  }
}

export const memoryCommands: Commands = {
  memory: {
    summary: 'Keep what a persona should remember, on every station',
    commands: commandsOf('memory'),
  },
  kb: { summary: 'Keep what every persona should know', commands: commandsOf('kb') },
}
