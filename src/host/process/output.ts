import { Readable } from 'node:stream'
import { limits } from '../../base/limits.ts'

/**
 * A program's output, kept for a reader that comes late (Node discards what is unread when a child exits),
 * and sure to end soon after `ended` even if an untraceable descendant still holds the other end.
 */
export function bufferedOutput(source: Readable | null, ended: Promise<unknown>): Readable {
  if (!source) return Readable.from([], { objectMode: false })
  let allowanceBytes = 0
  const output = new Readable({ read: () => source.resume() })
  source.on('data', (chunk) => {
    if (!output.push(chunk) && output.readableLength > allowanceBytes) source.pause()
  })
  source.on('error', (error) => output.destroy(error))
  source.on('close', () => output.push(null))
  output.on('close', () => source.destroy())

  const drain = () => {
    allowanceBytes = limits.outputDrainBytes
    source.resume()
    // The immediate lets waiting bytes be read first, however late a busy station runs the timer.
    setTimeout(() => setImmediate(() => source.destroy()), limits.outputDrainMs).unref()
  }
  ended.then(drain, drain)
  return output
}
