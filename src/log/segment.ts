import { fromHex, sha256, toHex } from '../base/bytes.ts'
import { Envelope, Record, SignedPart } from '../base/generated/log.ts'
import { encode } from '../base/protobuf.ts'
import { Entry, noBytes, saltBytes } from './entry.ts'
import type { Environment } from './environment.ts'
import { type Identity, isSignedBy } from './identity.ts'
import { segmentKey } from './record-id.ts'

export const segmentVersion = 1

/** A record that has yet to be written. */
export interface Draft {
  kind: number
  actor: string
  assignment: string
  facts: Uint8Array
  text: string
}

export interface Header {
  crew: string
  log: string
  position: number
  parents: string[]
  clock: number
  time: number
}

/** Records written together: one signature, one fsync, one frame. Immutable. */
export class Segment {
  /** The encoded envelope, as stored and sent. */
  readonly bytes: Uint8Array
  readonly hash: string
  readonly key: string
  readonly station: string
  readonly log: string
  readonly parents: string[]
  readonly signed: SignedPart
  readonly #envelope: Envelope
  #isoTime: string | undefined
  #entries: Entry[] | undefined
  /** Entries that `entry` decoded one at a time. `entries` reuses them. */
  #singleEntries: Map<number, Entry> | undefined

  private constructor(bytes: Uint8Array, envelope: Envelope, signed: SignedPart, hash: string) {
    this.bytes = bytes
    this.#envelope = envelope
    this.signed = signed
    this.hash = hash
    this.key = segmentKey(hash)
    this.station = toHex(signed.station)
    this.log = toHex(signed.log)
    this.parents = signed.parents.map(toHex)
  }

  /** Throws on bytes that are not a segment. Checks nothing else. */
  static parse(bytes: Uint8Array): Segment {
    const envelope = Envelope.decode(bytes)
    return new Segment(bytes, envelope, SignedPart.decode(envelope.signed), sha256(envelope.signed))
  }

  static seal(header: Header, drafts: Draft[], identity: Identity, environment: Environment): Segment {
    const salts = environment.random(saltBytes * drafts.length)
    const bodies: Uint8Array[] = []
    const records = drafts.map(({ kind, actor, assignment, facts, text }, index): Record => {
      const body = text === '' ? noBytes : saltedBody(salts.subarray(index * saltBytes), text)
      bodies.push(body)
      return { kind, actor, assignment, facts, bodyHash: text === '' ? noBytes : fromHex(sha256(body)) }
    })
    const signedPart: SignedPart = {
      ...header,
      version: segmentVersion,
      crew: fromHex(header.crew),
      station: fromHex(identity.station),
      log: fromHex(header.log),
      parents: header.parents.map(fromHex),
      records: records.map((record) => encode(Record, record)),
    }
    const signed = encode(SignedPart, signedPart)
    const hash = sha256(signed)
    const envelope = { signed, signature: identity.sign('segment', fromHex(hash)), bodies }
    const segment = new Segment(encode(Envelope, envelope), envelope, signedPart, hash)
    segment.#entries = records.map((record, index) => new Entry(segment, index, record))
    return segment
  }

  get position(): number {
    return this.signed.position
  }

  get clock(): number {
    return this.signed.clock
  }

  get time(): number {
    return this.signed.time
  }

  get isoTime(): string {
    this.#isoTime ??= new Date(this.time).toISOString()
    return this.#isoTime
  }

  get bodies(): readonly Uint8Array[] {
    return this.#envelope.bodies
  }

  get entries(): Entry[] {
    this.#entries ??= this.signed.records.map(
      (record, index) => this.#singleEntries?.get(index) ?? new Entry(this, index, record),
    )
    return this.#entries
  }

  /** One entry, without decoding the segment's other records. */
  entry(index: number): Entry | undefined {
    const record = this.signed.records[index]
    if (this.#entries || !record) return this.#entries?.[index]
    this.#singleEntries ??= new Map()
    const entry = this.#singleEntries.get(index) ?? new Entry(this, index, record)
    this.#singleEntries.set(index, entry)
    return entry
  }

  hasGoodSignature(): boolean {
    return isSignedBy(this.station, 'segment', fromHex(this.hash), this.#envelope.signature)
  }

  /** The same segment, and the same hash, with other text attached. */
  withBodies(bodyOf: (entry: Entry) => Uint8Array): Segment {
    const envelope = { ...this.#envelope, bodies: this.entries.map(bodyOf) }
    return new Segment(encode(Envelope, envelope), envelope, this.signed, this.hash)
  }
}

function saltedBody(salt: Uint8Array, text: string): Uint8Array {
  const body = Buffer.allocUnsafe(saltBytes + Buffer.byteLength(text))
  body.set(salt.subarray(0, saltBytes))
  body.write(text, saltBytes)
  return body
}
