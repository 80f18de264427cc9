import { createHash } from 'node:crypto'
import { EventEmitter } from 'node:events'
import { closeSync, fstatSync, ftruncateSync, openSync, writeFileSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { limits } from '../base/limits.ts'
import { until } from '../base/waiting.ts'

export interface Tail {
  offset: number
  /** End at what has been written by now. */
  soFar: boolean
  signal: AbortSignal
}

/** A file that is read while it is written. Readers go at their own pace, from disk, so none holds the writer up. */
export class LiveFile {
  readonly path: string
  bytes: number
  readonly #descriptor: number
  readonly #hash = createHash('sha256')
  readonly #events = new EventEmitter().setMaxListeners(0)
  #digest: string | undefined

  constructor(path: string) {
    this.path = path
    this.#descriptor = openSync(path, 'a', 0o600)
    this.bytes = fstatSync(this.#descriptor).size
  }

  /** Synchronous, which keeps writes in order and costs only a copy into the page cache. */
  write(chunk: Uint8Array): void {
    if (this.#digest) throw new Error('written after its end')
    try {
      writeFileSync(this.#descriptor, chunk)
    } catch (error) {
      // A full disk takes part of a chunk, which would leave a file that does not match its hash.
      ftruncateSync(this.#descriptor, this.bytes)
      throw error
    }
    this.#hash.update(chunk)
    this.bytes += chunk.length
    this.#events.emit('grew')
  }

  /** Returns the SHA-256 of what this object wrote. */
  end(): string {
    if (!this.#digest) closeSync(this.#descriptor)
    this.#digest ??= this.#hash.digest('hex')
    this.#events.emit('grew')
    return this.#digest
  }

  async *tail({ offset, soFar, signal }: Tail): AsyncGenerator<Buffer> {
    const stop = soFar ? this.bytes : Number.POSITIVE_INFINITY
    const handle = await open(this.path)
    try {
      for (let position = offset; position < stop; ) {
        await until(() => position < this.bytes || this.#digest, [[this.#events, 'grew']], { signal })
        if (position >= this.bytes) return
        const chunk = Buffer.allocUnsafe(Math.min(limits.blobChunkBytes, this.bytes - position))
        const { bytesRead } = await handle.read(chunk, 0, chunk.length, position)
        if (bytesRead === 0) throw new Error(`${this.path} was cut short`)
        position += bytesRead
        yield chunk.subarray(0, bytesRead)
      }
    } finally {
      await handle.close()
    }
  }
}
