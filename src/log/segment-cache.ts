import { LRUCache } from 'lru-cache'
import { limits } from '../base/limits.ts'
import type { Segment } from './segment.ts'

const cacheOf = (maxSize: number) =>
  new LRUCache<string, Segment>({
    maxSize,
    sizeCalculation: ({ bytes, signed }) =>
      Math.min(maxSize, bytes.length + signed.records.length * limits.decodedRecordBytes),
  })

/**
 * Decoded segments by key. Newly stored segments have a cache of their own, so that a flood of mail does not
 * evict those that are being read.
 */
export class SegmentCache {
  readonly #fresh = cacheOf(limits.freshSegmentBytes)
  readonly #read = cacheOf(limits.readSegmentBytes)

  get(key: string): Segment | undefined {
    return this.#fresh.get(key) ?? this.#read.get(key)
  }

  /** Caches a segment that was just stored. It replaces any cached copy, whose text may differ. */
  noteStored(segment: Segment): void {
    this.#read.delete(segment.key)
    this.#fresh.set(segment.key, segment)
  }

  noteRead(segment: Segment): void {
    this.#read.set(segment.key, segment)
  }
}
