import { rename, rm } from 'node:fs/promises'
import type { Blob } from '../base/generated/records.ts'
import { limits } from '../base/limits.ts'
import type { BlobStore } from './blob-store.ts'
import { LiveFile } from './live-file.ts'

interface LiveCopy {
  file: LiveFile
  /** Resolves once no more will come, for whatever reason. */
  ended: Promise<void>
}

/** Copies of what other stations are still writing, so that it crosses the network once and while it is written. */
export class LiveCopies {
  readonly #store: BlobStore
  readonly #copies = new Map<string, LiveCopy>()

  constructor(store: BlobStore) {
    this.#store = store
  }

  /** Undefined unless more may come. */
  growing(id: string): LiveFile | undefined {
    const file = this.#copies.get(id)?.file
    return file?.hasEnded ? undefined : file
  }

  /** A copy only saves time, so it is not made if there is no room, and its failure is nobody's. */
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

  /** Makes a copy the blob if it matches, and otherwise the start of its download. */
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
