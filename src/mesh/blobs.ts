import { EventEmitter } from 'node:events'
import { open, rm } from 'node:fs/promises'
import { CrewError, codeOf, messageOf } from '../base/errors.ts'
import type { Blob } from '../base/generated/records.ts'
import { limits } from '../base/limits.ts'
import { download } from './blob-protocol.ts'
import { type BlobStore, hashOf } from './blob-store.ts'
import type { Link } from './link.ts'
import type { Tail } from './live-file.ts'
import type { Mesh } from './mesh.ts'

/** Gets blobs from whichever member has them. Emits `sources` when one that could not be had is worth another try. */
export class Blobs extends EventEmitter<{ sources: []; fetched: [] }> {
  readonly store: BlobStore
  readonly #mesh: Mesh
  readonly #fetches = new Map<string, Promise<string>>()
  readonly #missed = new Set<string>()
  /** Counts what could change the outcome of a fetch, so that none of it slips by while one is failing. */
  #news = 0

  constructor(store: BlobStore, mesh: Mesh) {
    super()
    this.setMaxListeners(0)
    this.store = store
    this.#mesh = mesh
    const announce = () => {
      this.#news++
      this.#missed.clear()
      this.emit('sources')
    }
    mesh.on('presence', announce)
    mesh.on('relinked', announce)
    mesh.on('holds', (hash) => (this.#missed.has(hash) || this.#fetches.has(hash)) && announce())
    setInterval(() => this.#missed.size > 0 && announce(), limits.blobRetryMs).unref()
  }

  /** Resolves with the path of a verified copy, or rejects as `unavailable` if no connected member has one. */
  async fetch(blob: Blob, likeliest: string): Promise<string> {
    if (!this.store.has(blob.hash)) await this.#mesh.reach(likeliest)
    return this.fetchNearby(blob, likeliest)
  }

  /** Opens no link, so that a crew's spare copies pass from neighbour to neighbour. */
  fetchNearby(blob: Blob, likeliest: string): Promise<string> {
    if (this.store.has(blob.hash)) return Promise.resolve(this.store.path(blob.hash))
    const fetch =
      this.#fetches.get(blob.hash) ??
      this.#fetch(blob, likeliest).finally(() => this.#fetches.delete(blob.hash))
    this.#fetches.set(blob.hash, fetch)
    return fetch
  }

  /** Something that a station is still writing. Only its writer has it, and Noise vouches for who that is. */
  async *live(station: string, id: string, tail: Tail): AsyncIterable<Uint8Array> {
    const own = this.store.live(id)
    if (own) return yield* own.tail(tail)
    const link = await this.#mesh.reach(station)
    if (!link) throw new CrewError('unavailable', 'its writer is offline')
    yield* download(
      link,
      { source: { $case: 'live', value: id }, offset: tail.offset, soFar: tail.soFar },
      tail.signal,
    )
  }

  async #fetch(blob: Blob, likeliest: string): Promise<string> {
    if (blob.bytes > limits.reportBytes)
      throw new CrewError('too-large', `A blob of ${blob.bytes} bytes is over the limit.`)
    let problem = 'no other station is online'
    for (let news = -1; news !== this.#news; ) {
      news = this.#news
      const isLikeliest = (link: Link) => Number(link.station === likeliest)
      for (const link of this.#mesh.links.sort((a, b) => isLikeliest(b) - isLikeliest(a))) {
        try {
          await this.#download(link, blob)
          for (const other of this.#mesh.links) other.send({ $case: 'holds', value: blob.hash })
          this.emit('fetched')
          return this.store.path(blob.hash)
        } catch (error) {
          problem = codeOf(error) === 'unavailable' ? 'no station that is online has it' : messageOf(error)
        }
      }
    }
    this.#missed.add(blob.hash)
    throw new CrewError('unavailable', problem)
  }

  async #download(link: Link, blob: Blob): Promise<void> {
    const partial = this.store.partialPath(blob.hash)
    const file = await open(partial, 'a', 0o600)
    const resumedAt = (await file.stat()).size
    let received = resumedAt
    let digest: string
    try {
      const hash = await hashOf(partial, resumedAt)
      const chunks = download(link, {
        source: { $case: 'hash', value: blob.hash },
        offset: resumedAt,
        soFar: false,
      })
      const start = { hash: blob.hash, direction: 'in' as const, doneBytes: resumedAt }
      for await (const chunk of this.store.traffic.track(start, chunks)) {
        received += chunk.length
        const written = file.appendFile(chunk)
        hash.update(chunk)
        await written
        if (received > blob.bytes) break
      }
      digest = hash.digest('hex')
    } finally {
      await file.close()
    }
    if (digest === blob.hash) return void (await this.store.take(partial, digest))
    await rm(partial)
    // The bad bytes may be those from before, and no fault of this peer's.
    if (resumedAt > 0) return this.#download(link, blob)
    throw new Error('the copy that was sent does not match its hash')
  }
}
