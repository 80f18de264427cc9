import { rename, rm } from 'node:fs/promises'
import type { Blob } from '../base/generated/records.ts'
import { limits } from '../base/limits.ts'
import type { BlobStore } from './blob-store.ts'
import { LiveFile } from './live-file.ts'

interface LiveCopy {
  file: LiveFile
  /** Resolves when the transfer ends, whether or not it succeeded. */
  ended: Promise<void>
}

/**
 * Local copies of files that other stations are still writing. Each file then crosses the network only once,
 * and while it is being written.
 */
export class LiveCopies {
  readonly #store: BlobStore
  readonly #copies = new Map<string, LiveCopy>()

  constructor(store: BlobStore) {
    this.#store = store
  }

  /** The copy of a live file, if its transfer is still running. */
  growing(id: string): LiveFile | undefined {
    const file = this.#copies.get(id)?.file
    return file?.hasEnded ? undefined : file
  }

  /** Starts a copy, unless there are too many. A copy only saves time, so its failures are ignored. */
  start(id: string, content: AsyncIterable<Uint8Array>): void {
    if (this.#copies.has(id) || this.#copies.size >= limits.liveCopies) return
    let file: LiveFile
    try {
      file = new LiveFile(this.#store.newPath())
    } catch {
      return
    }
    const discardLater = () => {
      setTimeout(() => this.discard(id), file.bytes > 0 ? limits.liveCopyKeptMs : 0).unref()
    }
    const ended = file.fill(content, limits.reportBytes).then(discardLater, discardLater)
    this.#copies.set(id, { file, ended })
  }

  discard(id: string): void {
    this.adopt(id, undefined).catch(() => {})
  }

  /** Turns a copy into the blob if its hash matches, and otherwise into the blob's partial download. */
  async adopt(id: string, blob: Blob | undefined): Promise<void> {
    const copy = this.#copies.get(id)
    await copy?.ended
    if (!copy || !this.#copies.delete(id)) return
    const { file } = copy
    try {
      await file.writtenOut()
      if (!blob || this.#store.holdsAny(blob.hash)) return
      if (file.end() === blob.hash) await this.#store.keep(file.path, blob.hash)
      else await rename(file.path, this.#store.partialPath(blob.hash))
    } finally {
      await rm(file.path, { force: true })
    }
  }
}
