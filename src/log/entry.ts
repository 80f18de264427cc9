import { asBuffer, sha256, toHex } from '../base/bytes.ts'
import { Record } from '../base/generated/log.ts'
import { tryDecode } from '../base/protobuf.ts'
import { recordId } from './record-id.ts'
import type { Segment } from './segment.ts'

export const saltBytes = 16
export const noBytes = new Uint8Array()

// Stands in for a record that does not decode. Every view ignores kind 0.
const malformed: Record = { kind: 0, actor: '', assignment: '', facts: noBytes, bodyHash: noBytes }

/** A record in its place in the log. */
export class Entry {
  readonly segment: Segment
  readonly index: number
  readonly record: Record
  /** A cache for the code that knows this record's kind, so that its facts are decoded only once. */
  decoded: unknown

  constructor(segment: Segment, index: number, record: Record | Uint8Array) {
    this.segment = segment
    this.index = index
    this.record = record instanceof Uint8Array ? (tryDecode(Record, record) ?? malformed) : record
  }

  get id(): string {
    return recordId(this.segment.key, this.index)
  }

  get station(): string {
    return this.segment.station
  }

  get actor(): string {
    return this.record.actor
  }

  get body(): Uint8Array {
    return this.segment.bodies[this.index] ?? noBytes
  }

  /** The record had text, which was erased or has not arrived. */
  get lacksBody(): boolean {
    return this.record.bodyHash.length > 0 && this.body.length === 0
  }

  get text(): string {
    return asBuffer(this.body).toString('utf8', saltBytes)
  }

  isBody(body: Uint8Array): boolean {
    return sha256(body) === toHex(this.record.bodyHash)
  }
}

/** The one order of records that every station agrees on. */
export function inLogOrder(a: Entry, b: Entry): number {
  if (a.segment.hash === b.segment.hash) return a.index - b.index
  return a.segment.clock - b.segment.clock || (a.segment.hash < b.segment.hash ? -1 : 1)
}
