import { limits } from '../base/limits.ts'
import type { Client } from '../client/connect.ts'
import { formatBytes } from '../output/model/measures.ts'
import type { Invocation } from './invocation.ts'

type Describe = () => string | undefined | Promise<string | undefined>

/** Keeps one line on a terminal's stderr current while `work` lasts. Work that is quick never shows it. */
export async function withProgress<Result>(
  cli: Invocation,
  describe: Describe,
  work: () => Promise<Result>,
): Promise<Result> {
  let isOver = false
  const timer = setTimeout(async () => {
    if (!cli.err.isTerminal) return
    // A failure to describe the progress must not fail the work.
    const text = await (async () => describe())().catch(() => undefined)
    if (isOver) return
    cli.err.showTransient(text)
    timer.refresh()
  }, limits.progressMs).unref()
  try {
    return await work()
  } finally {
    isOver = true
    clearTimeout(timer)
    cli.err.showTransient(undefined)
  }
}

export const formatProgress = (doneBytes: number, totalBytes?: number | null): string =>
  totalBytes
    ? `${formatBytes(doneBytes)} of ${formatBytes(totalBytes)} (${Math.floor((100 * doneBytes) / totalBytes)}%)`
    : formatBytes(doneBytes)

/** Describes the progress of an assignment's code, or of a report, to or from another station. */
export async function describeTransfer(crew: Client, id: string): Promise<string | undefined> {
  const transfer = await crew.transfer({ id })
  if (!transfer) return undefined
  const { direction, what, doneBytes, totalBytes } = transfer
  return `${direction === 'out' ? 'Sending' : 'Fetching'} the ${what}: ${formatProgress(doneBytes, totalBytes)}`
}

export async function* counting<Chunk extends string | Uint8Array>(
  chunks: AsyncIterable<Chunk>,
  count: { bytes: number },
): AsyncGenerator<Chunk> {
  for await (const chunk of chunks) {
    yield chunk
    count.bytes += Buffer.byteLength(chunk)
  }
}
