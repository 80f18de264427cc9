import { Branch, type Parent, Place, Span } from '../base/generated/storage.ts'
import { encode } from '../base/protobuf.ts'
import type { Archive, Run } from './archive.ts'
import { noBytes } from './entry.ts'
import { keys, present } from './keys.ts'
import type { Segment } from './segment.ts'
import type { Row } from './store.ts'
import type { CheckedRun, Rejection } from './validate.ts'

/** Everything that one fsync will make durable. Readers see none of it until `publish`. */
export class Transaction {
  readonly runs: Run[] = []
  readonly #archive: Archive
  readonly #rows: Row[] = []
  readonly #grown = new Map<number, Branch>()
  readonly #places = new Map<string, Place>()
  readonly #rewritten = new Map<string, Segment>()
  #nextBranchId: number

  constructor(archive: Archive) {
    this.#archive = archive
    this.#nextBranchId = archive.forest.branches.length
  }

  /** Returns what was new in the run, if anything was. */
  add(checked: CheckedRun): Run | Rejection | undefined {
    // Parents are always stored first, so what is already held is a prefix.
    const firstNew = checked.findIndex((segment) => !this.#place(segment.hash))
    const segments = checked.slice(firstNew)
    const [first] = segments
    if (firstNew < 0 || !first) return undefined
    const branch = this.#branchFor(first)
    if (typeof branch === 'string') return branch

    for (const segment of segments) {
      const { hash, position, clock } = segment
      const place = { branch: branch.id, position, clock }
      this.#places.set(hash, place)
      this.put(keys.segment(branch.id, position), segment.bytes)
      this.put(keys.place(segment.key), encode(Place, place))
      if (segment.entries.some((entry) => entry.lacksBody)) this.put(keys.incomplete(hash), present)
      branch.last = position
      branch.tip = hash
      branch.clock = clock
      branch.records += segment.entries.length
    }
    this.#grown.set(branch.id, branch)
    const run = { sequence: this.#archive.sequence + this.runs.length + 1, segments }
    this.put(
      keys.journal(run.sequence),
      encode(Span, { branch: branch.id, first: first.position, last: branch.last }),
    )
    this.runs.push(run)
    return run
  }

  /** Drops the text of these records for good. Their ids and the chain stay as they are. */
  erase(ids: string[]): void {
    for (const id of ids) {
      this.put(keys.erased(id), present)
      const held = this.#archive.entry(id)?.segment
      if (held) this.#rewrite(held, (entry) => (entry.id === id ? noBytes : entry.body))
    }
  }

  /** Takes from another copy of a segment whatever text is missing here and was not erased. */
  mend(copy: Segment): void {
    const held = this.#archive.segment(copy.hash)
    if (!held) return
    let complete = true
    this.#rewrite(held, (entry) => {
      if (!entry.lacksBody || this.#archive.isErased(entry.id)) return entry.body
      const offered = copy.bodies[entry.index] ?? noBytes
      if (entry.isBody(offered)) return offered
      complete = false
      return noBytes
    })
    if (complete) this.put(keys.incomplete(held.hash), undefined)
  }

  put(key: string, value: Uint8Array | undefined): void {
    this.#rows.push([key, value])
  }

  get rows(): Row[] {
    const branches = [...this.#grown.values()]
    return this.#rows.concat(branches.map((branch) => [keys.branch(branch.id), encode(Branch, branch)]))
  }

  /** Call once the rows are on disk. Returns the segments whose text changed. */
  publish(): Segment[] {
    for (const branch of [...this.#grown.values()].sort((a, b) => a.id - b.id))
      this.#archive.forest.grow(branch)
    this.#archive.sequence += this.runs.length
    for (const run of this.runs) for (const segment of run.segments) this.#archive.remember(segment)
    return [...this.#rewritten.values()].map((segment) => this.#archive.remember(segment))
  }

  #rewrite(held: Segment, bodyOf: Parameters<Segment['withBodies']>[0]): void {
    const segment = (this.#rewritten.get(held.hash) ?? held).withBodies(bodyOf)
    const place = this.#place(held.hash)
    if (!place) return
    this.#rewritten.set(segment.hash, segment)
    this.put(keys.segment(place.branch, place.position), segment.bytes)
  }

  #place(hash: string): Place | undefined {
    return this.#places.get(hash) ?? this.#archive.place(hash)
  }

  /** A copy of the branch that a segment extends, or a new one if it starts a log or forks one. */
  #branchFor(segment: Segment): Branch | Rejection {
    const { hash: root, station, log, position } = segment
    const parents: Parent[] = []
    for (const hash of segment.parents) {
      const place = this.#place(hash)
      const branch = place && (this.#grown.get(place.branch) ?? this.#archive.forest.branches[place.branch])
      if (!place || !branch) return 'missing-parent'
      if (branch.station !== station || place.clock >= segment.clock) return 'broken-chain'
      if (position > 0 && (branch.log !== log || place.position !== position - 1)) return 'broken-chain'
      if (position > 0 && branch.tip === hash) return { ...branch }
      parents.push({ hash, branch: branch.id, position: place.position })
    }
    const id = this.#nextBranchId++
    return {
      id,
      station,
      log,
      root,
      parents,
      first: position,
      last: position,
      tip: root,
      clock: 0,
      records: 0,
    }
  }
}
