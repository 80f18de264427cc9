import { fstatSync } from 'node:fs'
import { basename } from 'node:path'
import { CrewError, messageOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { Output } from '../../client/types.ts'
import { caution, faint, nextStep, shortId, state, strong } from '../../output/model/lines.ts'
import { formatBytes, formatTime } from '../../output/model/measures.ts'
import { harmless } from '../../output/terminal/harmless.ts'
import { table } from '../../output/terminal/table.ts'
import type { Commands } from '../command.ts'
import { contentDetails, showContent } from '../content.ts'
import { showListing } from '../listing.ts'
import { limitOption } from '../options.ts'
import { counting, describeTransfer, formatProgress, withProgress } from '../progress.ts'
import { openStdin } from '../stdin.ts'
import { recipientsArgument } from './mail.ts'

/** Call this before opening the report, so that an unreadable file leaves no empty report behind. */
async function openFile(
  path: string,
): Promise<{ topic: string; bytes: number; content: AsyncIterable<Buffer> }> {
  const { open } = await import('node:fs/promises')
  try {
    const file = await open(path)
    const stats = await file.stat()
    if (stats.isDirectory()) throw new Error('it is a folder')
    const topic = harmless(basename(path)).replaceAll('\t', ' ').slice(0, limits.topicLength)
    return {
      topic,
      bytes: stats.size,
      content: file.createReadStream({ highWaterMark: limits.reportChunkBytes }),
    }
  } catch (error) {
    const why = messageOf(error).replace(/^E[A-Z]+: ([^,]*),.*/s, '$1')
    throw new CrewError('unreadable', `Cannot read ${path}: ${why}. Give a file, or - for stdin.`)
  }
}

const reportTable = (reports: Output<'reportList'>) =>
  table(reports, {
    id: ({ id }) => strong(shortId(id)),
    time: ({ time }) => faint(formatTime(time)),
    from: ({ from }) => from,
    to: ({ to }) => to,
    size: ({ bytes }) => (bytes === null ? null : formatBytes(bytes)),
    state: (report) => state(report.state),
    topic: ({ topic }) => topic,
  })

export const reportCommands: Commands = {
  report: {
    summary: 'Send and read reports: long output and files',
    commands: {
      send: {
        summary: 'Send a file, or stream stdin',
        details: 'With -, the id goes to stderr at once, and others can read the report while it is written.',
        examples: [
          'report send operator@laptop coverage.txt',
          "report send all - --topic 'nightly build' < build.log",
        ],
        define: (command, cli) =>
          command
            .argument(...recipientsArgument)
            .argument('<file>', 'the file; - streams stdin')
            .option('--topic <topic>', "what it is about (default: the file's name)")
            .action(async (to, file, options) => {
              const crew = await cli.connect()
              const onOpen = (id: string) =>
                void cli.note(
                  nextStep(`Report ${id} is open. Read it live`, `report read ${shortId(id)} --follow`),
                )
              const source = file === '-' ? { content: await openStdin(cli), onOpen } : await openFile(file)
              const count = { bytes: 0 }
              const send = () =>
                crew.reportSend({ ...source, ...options, to, content: counting(source.content, count) })
              // No progress is shown for stdin, because the program that feeds it may be using the terminal.
              const sent = await ('bytes' in source
                ? withProgress(
                    cli,
                    () => `Storing the report: ${formatProgress(count.bytes, source.bytes)}`,
                    send,
                  )
                : send())
              await cli.show(sent, () => [`Sent report ${shortId(sent.id)} (${formatBytes(sent.bytes)}).`])
            }),
      },
      list: {
        summary: 'List reports, oldest first',
        examples: ['report list'],
        define: (command, cli) =>
          command.option(...limitOption).action(async (options) => {
            const crew = await cli.connect()
            await showListing(cli, {
              limit: options.limit,
              fetch: (limit) => crew.reportList({ limit }),
              none: 'No reports.',
              lines: reportTable,
            })
          }),
      },
      read: {
        summary: 'Print a report',
        details: contentDetails,
        examples: ['report read 7d04b6e3 > coverage.txt', 'report read 7d04b6e3 --follow'],
        define: (command, cli) =>
          command
            .argument('<id>', 'the report, or its assignment')
            .option('--follow', 'keep printing until it is complete')
            .action(async (id, { follow }) => {
              const crew = await cli.connect()
              const before = await crew.reportShow({ id })
              const count = { bytes: 0 }
              // Once content flows, progress is shown only if stdout is a file. Otherwise a pager, or the
              // report itself, may be using the terminal.
              const isToFile = fstatSync(1).isFile()
              const describe = () =>
                count.bytes === 0
                  ? describeTransfer(crew, before.id)
                  : isToFile
                    ? `Reading the report: ${formatProgress(count.bytes, before.bytes)}`
                    : undefined
              await withProgress(cli, describe, () =>
                showContent(cli, counting(crew.reportRead({ id, follow }), count), { follow }),
              )
              const report = follow ? await crew.reportShow({ id }) : before
              if (report.state === 'writing')
                await cli.note(caution('It is still being written. Use --follow for the rest.'))
              if (report.state === 'cut-short')
                await cli.note(caution('It was cut short: its writer did not finish.'))
            }),
      },
    },
  },
}
