import { Branch, type Parent, Place, Span } from '../base/generated/storage.ts'
import { limits } from '../base/limits.ts'
import { encode } from '../base/protobuf.ts'
import type { Archive, Run } from './archive.ts'
import { type Entry, noBytes } from './entry.ts'
import { keys, present } from './keys.ts'
import { keyInId } from './record-id.ts'
import type { Segment } from './segment.ts'
import type { Row } from './store.ts'
import type { CheckedRun, Rejection } from './validate.ts'

/** Everything that one fsync will make durable. Readers see none of it until it is published. */
export class Transaction {
  readonly runs: Run[] = []
  readonly #archive: Archive
  readonly #rows: Row[] = []
  readonly #grown = new Map<number, Branch>()
  /** For each run, its branch as that run left it. */
  readonly #steps = new Map<Run, Branch>()
  readonly #erased = new Set<string>()
  readonly #places = new Map<string, Place>()
  readonly #rewritten = new Map<string, Segment>()
  #nextBranchId: number

  constructor(archive: Archive) {
    this.#archive = archive
    this.#nextBranchId = archive.forest.branches.length
  }

  /** Stages a run. Returns its new segments, why it was rejected, or undefined if all were already held. */
  add(checked: CheckedRun): Run | Rejection | undefined {
    // Parents are always stored first, so the segments that are already held are a prefix of the run.
    // A head's child must be new. That usual case skips the look-up, which would miss in every LevelDB table.
    const followsHead =
      this.#grown.size === 0 && checked[0]?.parents.some((hash) => this.#archive.forest.headPlace(hash))
    const firstNew = followsHead ? 0 : checked.findIndex((segment) => !this.#place(segment.hash))
    const segments = checked.slice(firstNew).map((segment) => this.#withoutErased(segment))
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
      if (this.#isIncomplete(segment)) this.put(keys.incomplete(hash), present)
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
    this.#steps.set(run, branch)
    return run
  }

  /** Erases the text of these records, even if they have yet to arrive. Their ids and hashes stay. */
  erase(ids: string[]): void {
    for (const id of ids) {
      this.put(keys.erased(id), present)
      this.#erased.add(id)
    }
    for (const key of new Set(ids.map(keyInId))) {
      this.#archive.segmentsWithErasures.add(key)
      const held = this.#segment(key)
      if (held) this.#rewrite(this.#withoutErased(held))
    }
  }

  /** Undoes an erasure, so that the text is asked for again. */
  restore(ids: string[]): void {
    for (const id of ids) {
      this.put(keys.erased(id), undefined)
      const held = this.#segment(keyInId(id))
      if (held?.entries.some((entry) => entry.id === id && entry.lacksBody))
        this.put(keys.incomplete(held.hash), present)
    }
  }

  /** Takes from another copy of a segment whatever text is missing here and was not erased. */
  fillBodies(copy: Segment): void {
    const held = this.#segment(copy.key)
    if (held?.hash !== copy.hash) return
    const bodies = held.entries.map((entry) => {
      const offered = copy.bodies[entry.index] ?? noBytes
      return this.#isAwaited(entry) && entry.isBody(offered) ? offered : entry.body
    })
    if (held.entries.every((entry) => entry.body === bodies[entry.index])) return
    // A forwarder that stripped the text may have corrupted the signature too. Prefer a valid one, because a
    // run can be sent on only if it ends on a valid signature.
    const signed = copy.hasGoodSignature() ? copy : held
    this.#rewrite(signed.withBodies((entry) => bodies[entry.index] ?? noBytes))
  }

  put(key: string, value: Uint8Array | undefined): void {
    this.#rows.push([key, value])
  }

  get rows(): Row[] {
    const branches = [...this.#grown.values()]
    return this.#rows.concat(branches.map((branch) => [keys.branch(branch.id), encode(Branch, branch)]))
  }

  /** Call for each run in turn once the rows are on disk, so that the archive is never ahead of the views. */
  publish(run: Run): void {
    const branch = this.#steps.get(run)
    if (branch) this.#archive.forest.grow(branch)
    this.#archive.sequence = run.sequence
    // Only the end of a long run is likely to be read soon. Caching it all would slow garbage collection.
    for (const segment of run.segments.slice(-limits.cachedRunSegments)) this.#archive.remember(segment)
  }

  /** Call after the last run is published. Returns the segments whose text changed. */
  publishRewrites(): Segment[] {
    return [...this.#rewritten.values()].map((segment) => this.#archive.remember(segment))
  }

  #rewrite(segment: Segment): void {
    const place = this.#place(segment.hash)
    if (!place) return
    this.#rewritten.set(segment.key, segment)
    this.put(keys.segment(place.branch, place.position), segment.bytes)
    if (!this.#isIncomplete(segment)) this.put(keys.incomplete(segment.hash), undefined)
  }

  #isErased({ id }: Entry): boolean {
    return this.#erased.has(id) || this.#archive.isErased(id)
  }

  #isAwaited(entry: Entry): boolean {
    return entry.lacksBody && !this.#isErased(entry)
  }

  #isIncomplete(segment: Segment): boolean {
    return segment.entries.some((entry) => this.#isAwaited(entry))
  }

  #withoutErased(segment: Segment): Segment {
    if (!this.#archive.segmentsWithErasures.has(segment.key)) return segment
    return segment.withBodies((entry) => (this.#isErased(entry) ? noBytes : entry.body))
  }

  #segment(key: string): Segment | undefined {
    return (
      this.#rewritten.get(key) ??
      this.#archive.segment(key) ??
      this.runs.flatMap((run) => run.segments).find((segment) => segment.key === key)
    )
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
