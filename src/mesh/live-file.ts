import { createHash, type Hash } from 'node:crypto'
import { EventEmitter } from 'node:events'
import { closeSync, fstatSync, ftruncateSync, openSync, writeFile, writeFileSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { promisify } from 'node:util'
import { limits } from '../base/limits.ts'
import { until } from '../base/waiting.ts'
import { countTowardsScavenge } from './scavenge.ts'

const writeInBackground = promisify(writeFile)

export interface Tail {
  offset: number
  /** Whether to stop at what has been written by now, rather than wait for more. */
  soFar: boolean
  signal: AbortSignal
}

export async function syncToDisk(path: string): Promise<void> {
  const handle = await open(path)
  await handle.sync().finally(() => handle.close())
}

/** A file that is read while it is written. Readers read from disk, so a slow one never blocks the writer. */
export class LiveFile {
  readonly path: string
  bytes: number
  readonly #descriptor: number
  readonly #hash: Hash
  readonly #events = new EventEmitter().setMaxListeners(0)
  #digest: string | undefined
  #writingOut = Promise.resolve()
  /** The size at which the next fsync starts. Infinite while one is running, and after one has failed. */
  #writeOutAt: number = limits.writeOutBytes

  /** `hashSoFar` covers what the file already holds. */
  constructor(path: string, hashSoFar = createHash('sha256')) {
    this.path = path
    this.#hash = hashSoFar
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
    this.#count(chunk)
  }

  #count(chunk: Uint8Array): void {
    this.#hash.update(chunk)
    this.bytes += chunk.length
    countTowardsScavenge(chunk.length)
    this.#events.emit('grew')
    if (this.bytes >= this.#writeOutAt) this.#writeOut()
  }

  /**
   * Writes `content` and ends the file, stopping early once it is over `maxBytes`. The writes are
   * asynchronous, so a slow disk does not block the event loop.
   */
  async fill(content: AsyncIterable<Uint8Array>, maxBytes: number): Promise<void> {
    try {
      for await (const chunk of content) {
        await writeInBackground(this.#descriptor, chunk)
        this.#count(chunk)
        if (this.bytes > maxBytes) break
      }
    } finally {
      this.end()
    }
  }

  #writeOut(): void {
    const next = this.bytes + limits.writeOutBytes
    this.#writeOutAt = Number.POSITIVE_INFINITY
    this.#writingOut = syncToDisk(this.path).then(() => {
      this.#writeOutAt = next
    })
    this.#writingOut.catch(() => {})
  }

  /**
   * The latest background fsync. Await it before keeping the file: the system reports a failed fsync only
   * once, so a later one would succeed and hide the failure.
   */
  writtenOut(): Promise<void> {
    return this.#writingOut
  }

  get hasEnded(): boolean {
    return this.#digest !== undefined
  }

  /** Returns the SHA-256 of what was written. */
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
