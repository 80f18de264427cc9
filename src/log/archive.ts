import { asBuffer, toHex } from '../base/bytes.ts'
import { CrewError } from '../base/errors.ts'
import { Branch, Place, Span, StoreHeader } from '../base/generated/storage.ts'
import { limits } from '../base/limits.ts'
import { encode } from '../base/protobuf.ts'
import type { Entry } from './entry.ts'
import type { Environment } from './environment.ts'
import { Forest } from './forest.ts'
import { keys, prefixes } from './keys.ts'
import { indexInId, keyInId, segmentKey } from './record-id.ts'
import { Segment } from './segment.ts'
import { SegmentCache } from './segment-cache.ts'
import { type Store, scanAll, startingWith } from './store.ts'

const storeVersion = 1

/** Segments that were stored together, numbered in order of arrival. */
export interface Run {
  sequence: number
  segments: Segment[]
}

/** Reads the log. It returns only what is already on disk. */
export class Archive {
  readonly forest = new Forest()
  /** Identifies this copy of the log. */
  readonly id: string
  /** The number of the latest run. */
  sequence = 0
  /** Keys of the segments that may have erased records. Other segments need no look-up for erasures. */
  readonly segmentsWithErasures = new Set<string>()
  readonly #store: Store
  readonly #cache = new SegmentCache()

  private constructor(store: Store, id: string) {
    this.#store = store
    this.id = id
  }

  static async open(store: Store, environment: Environment): Promise<Archive> {
    const stored = store.get(keys.header)
    const header = stored
      ? StoreHeader.decode(stored)
      : { version: storeVersion, id: toHex(environment.random(16)) }
    if (header.version > storeVersion) {
      throw new CrewError(
        'newer-format',
        'This home was written by a newer crewmesh. Upgrade crewmesh to open it.',
      )
    }
    if (!stored) await store.write([[keys.header, encode(StoreHeader, header)]], { sync: true })

    const archive = new Archive(store, header.id)
    for (const [, value] of await scanAll(store, startingWith(prefixes.branch))) {
      archive.forest.grow(Branch.decode(value))
    }
    for (const [key] of await scanAll(store, startingWith(prefixes.erased))) {
      archive.segmentsWithErasures.add(keyInId(key.slice(prefixes.erased.length)))
    }
    const [latest] = await scanAll(store, { ...startingWith(prefixes.journal), reverse: true, limit: 1 })
    if (latest) archive.sequence = sequenceIn(latest[0])
    return archive
  }

  place(hashOrKey: string): Place | undefined {
    const head = this.forest.headPlace(hashOrKey)
    if (head) return head
    const value = this.#store.get(keys.place(segmentKey(hashOrKey)))
    const place = value && Place.decode(value)
    // A row is readable just before its run is published. It is hidden until then, as the views lack it.
    return place && place.position <= (this.forest.branches[place.branch]?.last ?? -1) ? place : undefined
  }

  has(hash: string): boolean {
    return this.#cache.get(segmentKey(hash)) !== undefined || this.place(hash) !== undefined
  }

  lacksAny(hashes: string[] = []): boolean {
    return hashes.some((hash) => !this.has(hash))
  }

  segment(hashOrKey: string): Segment | undefined {
    const cached = this.#cache.get(segmentKey(hashOrKey))
    if (cached) return cached
    const place = this.place(hashOrKey)
    const segment = place && this.segmentAt(place)
    if (segment) this.#cache.noteRead(segment)
    return segment
  }

  segmentAt({ branch, position }: Pick<Place, 'branch' | 'position'>): Segment | undefined {
    const bytes = this.#store.get(keys.segment(branch, position))
    return bytes && Segment.parse(bytes)
  }

  remember(segment: Segment): Segment {
    this.#cache.noteStored(segment)
    return segment
  }

  entry(id: string): Entry | undefined {
    return this.segment(keyInId(id))?.entry(indexInId(id))
  }

  /** The record that was written under a caller's key. */
  entryForKey(callerKey: string): Entry | undefined {
    const id = this.#store.get(keys.callerKey(callerKey))
    return id && this.entry(asBuffer(id).toString())
  }

  isErased(id: string): boolean {
    return this.#store.get(keys.erased(id)) !== undefined
  }

  /** Every record whose id starts with this prefix. */
  async find(idPrefix: string): Promise<Entry[]> {
    const rows = await scanAll(this.#store, startingWith(keys.place(keyInId(idPrefix))))
    return rows.flatMap(([row]) => {
      const key = row.slice(prefixes.place.length)
      return this.segment(key)?.entry(indexInId(idPrefix, key)) ?? []
    })
  }

  /** Whether a record is the one with this id, or comes before it in the same log. */
  isUpTo(entry: Entry, id: string): boolean {
    if (entry.segment.key === keyInId(id)) return entry.index <= indexInId(id)
    const [earlier, later] = [this.place(entry.segment.key), this.place(keyInId(id))]
    return earlier !== undefined && later !== undefined && this.forest.leadsTo(earlier, later)
  }

  /** The encoded segments of a span, in pages. */
  async *read(span: Span, options: { reverse?: boolean } = {}): AsyncGenerator<Uint8Array[]> {
    if (span.last - span.first < limits.shortSpanSegments) {
      const page: Uint8Array[] = []
      for (let position = span.first; position <= span.last; position++) {
        const bytes = this.#store.get(keys.segment(span.branch, position))
        if (bytes) page.push(bytes)
      }
      return yield options.reverse ? page.reverse() : page
    }
    const range = { gte: keys.segment(span.branch, span.first), lt: keys.segment(span.branch, span.last + 1) }
    for await (const page of this.#store.scan({ ...range, ...options })) yield page.map(([, bytes]) => bytes)
  }

  async *runsAfter(sequence: number): AsyncGenerator<Run> {
    const range = { ...startingWith(prefixes.journal), gte: keys.journal(sequence + 1) }
    for await (const page of this.#store.scan(range)) {
      for (const [key, value] of page) {
        const { branch, first, last } = Span.decode(value)
        const segments: Segment[] = []
        for (let position = first; position <= last; position++) {
          const segment = this.segmentAt({ branch, position })
          if (!segment)
            throw new CrewError('damaged-store', 'The log lacks a segment that its journal names.')
          segments.push(segment)
        }
        yield { sequence: sequenceIn(key), segments }
      }
    }
  }

  /** The hashes of segments that arrived without some of their text. */
  async incomplete(): Promise<string[]> {
    const rows = await scanAll(this.#store, {
      ...startingWith(prefixes.incomplete),
      limit: limits.segmentRecords,
    })
    return rows.map(([key]) => key.slice(prefixes.incomplete.length))
  }
}

const sequenceIn = (journalKey: string) => Number.parseInt(journalKey.slice(prefixes.journal.length), 16)
