import type { Output } from '../../client/types.ts'
import { nextStep, shortId } from '../../output/model/lines.ts'
import { mailLines } from '../../output/model/records.ts'
import { conclusionLines, threadHeading, threadLines } from '../../output/model/thread.ts'
import type { Commands } from '../command.ts'
import type { Invocation } from '../invocation.ts'
import { showListing } from '../listing.ts'
import { keyOption, limitOption, withListingOptions } from '../options.ts'
import { textOrStdin } from '../stdin.ts'
import { repeated } from '../values.ts'
import { replyOption, showDelivery, timeoutOption } from './mail.ts'

const idArgument = ['<id>', 'the thread, or any post in it'] as const
const summaryOption = ['--summary <text>', 'write the summary yourself; otherwise a lead is asked'] as const

const showChange = (cli: Invocation, thread: Output<'threadPause'>) =>
  cli.show(thread, () => [threadHeading(thread), ...thread.notes])

export const threadCommands: Commands = {
  thread: {
    summary: 'Read, answer, pause and close the threads of channels',
    details: "Open one with `crewmesh message '#CHANNEL' TEXT`.",
    commands: {
      list: {
        summary: 'List threads with their summaries, the most lately active last',
        examples: ['thread list', 'thread list design'],
        define: (command, cli) =>
          withListingOptions(command.argument('[channel]', 'only this channel')).action(
            async (channel, options) => {
              const crew = await cli.connect()
              await showListing(cli, {
                limit: options.limit,
                fetch: (limit) => crew.threadList({ ...options, channel, limit }),
                none: "No threads yet. Open one with `crewmesh message '#general' TEXT`.",
                lines: (threads) => threads.flatMap(threadLines),
              })
            },
          ),
      },
      show: {
        summary: "Show a thread's posts",
        examples: ['thread show 5c1e9a42'],
        define: (command, cli) =>
          command
            .argument(...idArgument)
            .option(...limitOption)
            .action(async (id, { limit }) => {
              const thread = await (await cli.connect()).threadShow({ id, limit })
              await cli.show(thread, () => [
                threadHeading(thread),
                ...thread.posts.flatMap(mailLines),
                ...conclusionLines(thread),
                ...(thread.state === 'closed'
                  ? []
                  : [nextStep('Answer the last post', `thread reply ${shortId(thread.latest.id)} TEXT`)]),
              ])
            }),
      },
      reply: {
        summary: 'Answer a post, which wakes its author and whoever you @mention',
        examples: ["thread reply 5c1e9a42 'agreed; @harbor can you check it?'"],
        define: (command, cli) =>
          command
            .argument('<id>', 'the post that this answers')
            .argument('<text>', 'what to say; - reads stdin')
            .option(...replyOption)
            .option(...timeoutOption)
            .option(...keyOption)
            .action(async (id, typed, { key, ...waiting }) => {
              const crew = await cli.connect()
              const { channel } = await crew.threadShow({ id, limit: 1 })
              const sent = await crew.message({
                to: `#${channel}`,
                text: await textOrStdin(cli, typed),
                reply: id,
                key,
              })
              await showDelivery(cli, crew, sent, waiting)
            }),
      },
      pause: {
        summary: 'Keep personas from posting until a person answers',
        examples: ["thread pause 5c1e9a42 'this needs a decision on cost'"],
        define: (command, cli) =>
          command
            .argument(...idArgument)
            .argument('[reason]', 'what it waits for')
            .option(...summaryOption)
            .action(async (id, reason, options) =>
              showChange(cli, await (await cli.connect()).threadPause({ ...options, id, reason })),
            ),
      },
      resume: {
        summary: 'Open a paused or closed thread again',
        examples: ['thread resume 5c1e9a42'],
        define: (command, cli) =>
          command
            .argument(...idArgument)
            .action(async (id) => showChange(cli, await (await cli.connect()).threadResume({ id }))),
      },
      close: {
        summary: 'Close a thread with a decision, and hand out the work',
        examples: ["thread close 5c1e9a42 'Drop the lock.' --assign 'forge: remove it from src/queue.ts'"],
        define: (command, cli) =>
          command
            .argument(...idArgument)
            .argument('<decision>', 'what was decided; - reads stdin')
            .option(
              '--assign <persona: task>',
              'summon a persona, with the thread; may be repeated',
              repeated,
            )
            .option(...summaryOption)
            .action(async (id, decision, options) =>
              showChange(
                cli,
                await (await cli.connect()).threadClose({
                  ...options,
                  id,
                  decision: await textOrStdin(cli, decision),
                }),
              ),
            ),
      },
      summary: {
        summary: "Ask a lead for a thread's summary, or write it",
        examples: ['thread summary 5c1e9a42'],
        define: (command, cli) =>
          command
            .argument(...idArgument)
            .argument('[text]', 'the summary, if you write it yourself')
            .action(async (id, summary) =>
              showChange(cli, await (await cli.connect()).threadSummary({ id, summary })),
            ),
      },
    },
  },
}
