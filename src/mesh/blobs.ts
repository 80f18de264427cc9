import { EventEmitter } from 'node:events'
import { appendFile, rm } from 'node:fs/promises'
import { CrewError, codeOf, messageOf } from '../base/errors.ts'
import type { Blob } from '../base/generated/records.ts'
import { limits } from '../base/limits.ts'
import { download } from './blob-protocol.ts'
import { type BlobStore, hashOf } from './blob-store.ts'
import type { Link } from './link.ts'
import { LiveCopies } from './live-copies.ts'
import { LiveFile, type Tail } from './live-file.ts'
import type { Mesh } from './mesh.ts'

/** Fetches blobs from any member that has them. Emits `sources` when a failed fetch is worth retrying. */
export class Blobs extends EventEmitter<{ sources: []; fetched: [] }> {
  readonly store: BlobStore
  readonly #mesh: Mesh
  readonly #copies: LiveCopies
  readonly #fetches = new Map<string, Promise<string>>()
  readonly #missed = new Set<string>()
  /** Counts the events that could make a fetch succeed. A failing fetch starts over if the count moves. */
  #sourceChanges = 0

  constructor(store: BlobStore, mesh: Mesh) {
    super()
    this.setMaxListeners(0)
    this.store = store
    this.#mesh = mesh
    this.#copies = new LiveCopies(store)
    const noteSourceChange = () => {
      this.#sourceChanges++
      this.#missed.clear()
      this.emit('sources')
    }
    mesh.on('presence', noteSourceChange)
    mesh.on('relinked', noteSourceChange)
    mesh.on('holds', (hash) => (this.#missed.has(hash) || this.#fetches.has(hash)) && noteSourceChange())
    setInterval(() => this.#missed.size > 0 && noteSourceChange(), limits.blobRetryMs).unref()
  }

  /**
   * Resolves with the path of a verified copy, or rejects as `unavailable` if no connected member has one.
   * `liveId` is the id that it had while it was written.
   */
  async fetch(blob: Blob, likeliest: string, liveId = ''): Promise<string> {
    if (!this.store.has(blob.hash)) await this.#mesh.reach(likeliest)
    return this.fetchNearby(blob, likeliest, liveId)
  }

  /** Like `fetch`, but over existing links only, so that background copies pass between neighbours. */
  fetchNearby(blob: Blob, likeliest: string, liveId = ''): Promise<string> {
    if (this.store.has(blob.hash)) {
      this.discardLive(liveId)
      return Promise.resolve(this.store.path(blob.hash))
    }
    const fetch =
      this.#fetches.get(blob.hash) ??
      this.#fetch(blob, likeliest, liveId).finally(() => this.#fetches.delete(blob.hash))
    this.#fetches.set(blob.hash, fetch)
    return fetch
  }

  /** Starts copying a file that another station is still writing, ahead of the `fetch` that will follow. */
  copyLive(station: string, id: string): void {
    const link = this.#mesh.linkTo(station)
    const source = { $case: 'live', value: id } as const
    if (link) this.#copies.start(id, download(link, { source, offset: 0, soFar: false }))
  }

  discardLive(id: string): void {
    this.#copies.discard(id)
  }

  /**
   * Streams a file that a station is still writing. It has no hash yet, so it is taken only from its writer,
   * whose identity Noise proves.
   */
  async *live(station: string, id: string, tail: Tail): AsyncIterable<Uint8Array> {
    const own = this.store.live(id)
    if (own) return yield* own.tail(tail)
    const link = await this.#mesh.reach(station)
    if (!tail.soFar) this.copyLive(station, id)
    // Only the writer knows how much there is so far.
    const copy = tail.soFar ? undefined : this.#copies.growing(id)
    if (copy) return yield* copy.tail(tail)
    if (!link) throw new CrewError('unavailable', 'its writer is offline')
    yield* download(
      link,
      { source: { $case: 'live', value: id }, offset: tail.offset, soFar: tail.soFar },
      tail.signal,
    )
  }

  async #fetch(blob: Blob, likeliest: string, liveId: string): Promise<string> {
    if (blob.bytes > limits.reportBytes)
      throw new CrewError('too-large', `A blob of ${blob.bytes} bytes is over the limit.`)
    await this.#copies.adopt(liveId, blob).catch(() => {})
    if (this.store.has(blob.hash)) return this.#announce(blob)
    let problem = 'no other station is online'
    for (let seen = -1; seen !== this.#sourceChanges; ) {
      seen = this.#sourceChanges
      const isLikeliest = (link: Link) => Number(link.station === likeliest)
      for (const link of this.#mesh.links.sort((a, b) => isLikeliest(b) - isLikeliest(a))) {
        try {
          await this.#download(link, blob)
          return this.#announce(blob)
        } catch (error) {
          problem = codeOf(error) === 'unavailable' ? 'no station that is online has it' : messageOf(error)
        }
      }
    }
    this.#missed.add(blob.hash)
    throw new CrewError('unavailable', problem)
  }

  #announce({ hash }: Blob): string {
    for (const link of this.#mesh.links) link.send({ $case: 'holds', value: hash })
    this.emit('fetched')
    return this.store.path(hash)
  }

  async #download(link: Link, blob: Blob): Promise<void> {
    const partial = this.store.partialPath(blob.hash)
    await appendFile(partial, '', { mode: 0o600 })
    const file = new LiveFile(partial, await hashOf(partial))
    const resumedAt = file.bytes
    const source = { $case: 'hash', value: blob.hash } as const
    const chunks = download(link, { source, offset: resumedAt, soFar: false })
    const start = { hash: blob.hash, direction: 'in', doneBytes: resumedAt } as const
    await file.fill(this.store.traffic.track(start, chunks), blob.bytes)
    if (file.end() === blob.hash) {
      await file.writtenOut()
      return void (await this.store.take(partial, blob.hash))
    }
    await rm(partial)
    // The bad bytes may be from an earlier attempt, so this peer is tried again from the start.
    if (resumedAt > 0) return this.#download(link, blob)
    throw new Error('the copy that was sent does not match its hash')
  }
}
