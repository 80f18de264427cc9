import { toHex } from '../base/bytes.ts'
import { CrewError, messageOf } from '../base/errors.ts'
import { IsolatingEmitter } from '../base/events.ts'
import { limits } from '../base/limits.ts'
import { Archive, type Run } from './archive.ts'
import { Clock } from './clock.ts'
import type { Entry } from './entry.ts'
import type { Environment } from './environment.ts'
import type { Identity } from './identity.ts'
import { keys } from './keys.ts'
import { keyInId } from './record-id.ts'
import { type Draft, Segment } from './segment.ts'
import type { Store } from './store.ts'
import { Transaction } from './transaction.ts'
import { type CheckedRun, ownRun, type Rejection } from './validate.ts'

interface LogEvents {
  /** This station signed a segment, which may now be sent. Its fsync may still be running. */
  sealed: [segment: Segment]
  /** A run is durable. `source` is whatever was passed to `ingest`. */
  stored: [run: Run, source: unknown]
  /** Text was erased from a stored segment, or restored to it. */
  rewritten: [segment: Segment]
  /** Text that was erased is wanted again. */
  restored: []
  failed: [error: CrewError]
}

interface Waiting<T> {
  resolve(value: T): void
  reject(error: Error): void
}
type Write = Waiting<Entry> & { draft: Draft; key: string | undefined; bytes: number }
type Change = Waiting<Rejection | undefined> & { stage(transaction: Transaction): Rejection | undefined }

/** Writes the log. One transaction is in flight at a time, and whatever arrives meanwhile shares the next. */
export class Log extends IsolatingEmitter<LogEvents> {
  readonly archive: Archive
  readonly station: string
  /** Says why a record may not be written, if it may not. */
  guard: (draft: Draft) => CrewError | undefined = () => undefined
  readonly #store: Store
  readonly #identity: Identity
  readonly #environment: Environment
  readonly #clock = new Clock()
  readonly #keysInFlight = new Map<string, Promise<Entry>>()
  readonly #sources = new WeakMap<Run, unknown>()
  #writes: Write[] = []
  #changes: Change[] = []
  /** The end of the log that this process writes to. None until its first write. */
  #tip: Segment | undefined
  #flushing: Promise<void> | undefined
  #closed: CrewError | undefined

  private constructor(store: Store, archive: Archive, identity: Identity, environment: Environment) {
    super()
    this.#store = store
    this.archive = archive
    this.#identity = identity
    this.station = identity.station
    this.#environment = environment
    for (const branch of archive.forest.branches) this.#observe(branch)
  }

  static async open(store: Store, identity: Identity, environment: Environment): Promise<Log> {
    return new Log(store, await Archive.open(store, environment), identity, environment)
  }

  /** The hash of the founding segment, which is always the first to be stored. Empty before that. */
  get crew(): string {
    return this.archive.forest.branches[0]?.root ?? ''
  }

  /** Why writes are refused, if they are. */
  get problem(): string | undefined {
    return this.#closed?.message
  }

  /** Resolves once the record is on disk. A second write with the same key gets the first one's record. */
  append(draft: Draft, key?: string): Promise<Entry> {
    const earlier =
      key === undefined ? undefined : (this.#keysInFlight.get(key) ?? this.archive.entryForKey(key))
    if (earlier) return Promise.resolve(earlier)
    const bytes = draft.facts.length + Buffer.byteLength(draft.text)
    if (bytes > limits.recordBytes) {
      const problem = `A record may hold ${limits.recordBytes} bytes; this one has ${bytes}.`
      return Promise.reject(new CrewError('too-large', problem))
    }
    const refusal = this.#closed ?? this.guard(draft)
    if (refusal) return Promise.reject(refusal)
    const written = new Promise<Entry>((resolve, reject) =>
      this.#writes.push({ draft, key, bytes, resolve, reject }),
    )
    if (key !== undefined) this.#keysInFlight.set(key, written)
    this.#flushing ??= this.#flush()
    return written
  }

  /** Stores segments from elsewhere. Resolves once they are on disk, or with why they cannot be stored. */
  ingest(checked: CheckedRun, source?: unknown): Promise<Rejection | undefined> {
    return this.#change((transaction) => {
      const run = transaction.add(checked)
      if (typeof run !== 'object') return run
      this.#sources.set(run, source)
      for (const segment of run.segments.slice(-1)) {
        this.#observe(segment)
        // Our key signed something that this process did not: leave the log, and name every head in the next.
        if (segment.station === this.station) this.#tip = undefined
      }
      return undefined
    })
  }

  async erase(ids: string[]): Promise<void> {
    await this.#change((transaction) => void transaction.erase(ids))
  }

  /**
   * Erases text from the store's files too. LevelDB drops an old value only when it merges two files that both hold
   * the key, so the old value is compacted into a file before the new one is written.
   */
  async scrub(ids: string[]): Promise<void> {
    const compact = async () => {
      const places = [...new Set(ids.map(keyInId))].flatMap((key) => this.archive.place(key) ?? [])
      for (const row of places.map(({ branch, position }) => keys.segment(branch, position)))
        await this.#store.compact(row, `${row}\x7f`)
    }
    await compact()
    await this.erase(ids)
    await compact()
  }

  async restore(ids: string[]): Promise<void> {
    await this.#change((transaction) => void transaction.restore(ids))
    this.notify('restored')
  }

  async fillBodies(copy: Segment): Promise<void> {
    await this.#change((transaction) => void transaction.fillBodies(copy))
  }

  /** Finishes the writes already accepted and refuses any more. */
  async close(): Promise<void> {
    this.#closed ??= new CrewError('station-stopping', 'The station is stopping. Nothing was written.')
    await this.#flushing
  }

  #change(stage: Change['stage']): Promise<Rejection | undefined> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw this.#closed
      this.#changes.push({ stage, resolve, reject })
      this.#flushing ??= this.#flush()
    })
  }

  #observe({ station, clock }: { station: string; clock: number }): void {
    this.#clock.observe(clock, this.#environment.now(), station === this.station)
  }

  async #flush(): Promise<void> {
    // Lets the rest of the current burst of calls join the first segment.
    await undefined
    while (this.#writes.length > 0 || this.#changes.length > 0) {
      const changes = this.#changes.splice(0)
      let writes: Write[] = []
      try {
        const transaction = new Transaction(this.archive)
        const outcomes = changes.map((change) => change.stage(transaction))
        // A new log must name the heads on disk, so it waits for any of ours that are still on their way there.
        const headsAreMoving = transaction.runs.some((run) => run.segments[0]?.station === this.station)
        if (!headsAreMoving) writes = this.#takeWrites()
        const entries = writes.length > 0 ? this.#seal(writes, transaction) : []

        const { rows } = transaction
        const written = rows.length > 0 && this.#store.write(rows, { sync: true })
        // Callers' keys do not replicate. If a peer got the record and a crash lost its key, a retry would repeat it.
        if (writes.some(({ key }) => key !== undefined)) await written
        if (entries[0]) this.notify('sealed', entries[0].segment)
        await written

        for (const run of transaction.runs) {
          transaction.publish(run)
          this.notify('stored', run, this.#sources.get(run))
        }
        for (const segment of transaction.publishRewrites()) this.notify('rewritten', segment)
        for (const [index, change] of changes.entries()) change.resolve(outcomes[index])
        for (const [index, entry] of entries.entries()) writes[index]?.resolve(entry)
      } catch (cause) {
        // Listeners' exceptions never get here: `notify` keeps them apart, since they say nothing about the disk.
        this.#fail([...changes, ...writes], cause)
      }
      for (const { key } of writes) if (key !== undefined) this.#keysInFlight.delete(key)
    }
    this.#flushing = undefined
  }

  #takeWrites(): Write[] {
    let count = 0
    let bytes = 0
    for (const write of this.#writes) {
      if (count === limits.segmentRecords || bytes >= limits.segmentBytes) break
      count++
      bytes += write.bytes
    }
    return this.#writes.splice(0, count)
  }

  #seal(writes: Write[], transaction: Transaction): Entry[] {
    const time = this.#environment.now()
    const place = this.#tip
      ? { log: this.#tip.log, position: this.#tip.position + 1, parents: [this.#tip.hash] }
      : {
          log: toHex(this.#environment.random(16)),
          position: 0,
          parents: this.archive.forest.heads(this.station),
        }
    const header = { ...place, crew: this.crew, clock: this.#clock.tick(time), time }
    const drafts = writes.map((write) => write.draft)
    this.#tip = Segment.seal(header, drafts, this.#identity, this.#environment)

    const run = transaction.add(ownRun(this.#tip))
    if (typeof run === 'string') throw new Error(`our own segment was rejected as ${run}`)
    for (const entry of this.#tip.entries) {
      const key = writes[entry.index]?.key
      if (key !== undefined) transaction.put(keys.callerKey(key), Buffer.from(entry.id))
    }
    return this.#tip.entries
  }

  /** After a failed write nobody knows what reached the disk, so nothing more may be built on it. */
  #fail(inFlight: Waiting<never>[], cause: unknown): void {
    const problem = `The station could not write to its log (${messageOf(cause)}).`
    const remedy = 'Mend the cause, such as a full disk, and run `crewmesh restart`.'
    const unknown = new CrewError('outcome-unknown', `${problem} This write may or may not count. ${remedy}`)
    this.#closed = new CrewError('log-closed', `${problem} Nothing was written. ${remedy}`, { cause })
    for (const waiting of inFlight) waiting.reject(unknown)
    for (const waiting of [...this.#writes.splice(0), ...this.#changes.splice(0)])
      waiting.reject(this.#closed)
    this.notify('failed', this.#closed)
  }
}
