import { LRUCache } from 'lru-cache'
import { limits } from '../base/limits.ts'
import type { Segment } from './segment.ts'

const cacheOf = (maxSize: number) =>
  new LRUCache<string, Segment>({
    maxSize,
    sizeCalculation: ({ bytes, signed }) =>
      Math.min(maxSize, bytes.length + signed.records.length * limits.decodedRecordBytes),
  })

/** Decoded segments by key. New ones are kept apart, so that a flood of mail does not push out what is in use. */
export class SegmentCache {
  readonly #fresh = cacheOf(limits.freshSegmentBytes)
  readonly #read = cacheOf(limits.readSegmentBytes)

  get(key: string): Segment | undefined {
    return this.#fresh.get(key) ?? this.#read.get(key)
  }

  /** It has just been stored, perhaps in place of a copy with other text. */
  noteStored(segment: Segment): void {
    this.#read.delete(segment.key)
    this.#fresh.set(segment.key, segment)
  }

  noteRead(segment: Segment): void {
    this.#read.set(segment.key, segment)
  }
}
