import { Readable } from 'node:stream'
import { limits } from '../../base/limits.ts'

/**
 * Buffers a program's output for a late reader, because Node discards unread output when a child exits. The
 * stream ends soon after `ended`, even if an untraceable descendant still holds the pipe open.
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
    // setImmediate lets pending bytes be read first, however late a busy station runs the timer.
    setTimeout(() => setImmediate(() => source.destroy()), limits.outputDrainMs).unref()
  }
  ended.then(drain, drain)
  return output
}
