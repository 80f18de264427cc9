import type { Range, Row, Store } from '../../src/log/store.ts'

// Small, so that readers meet page boundaries.
const pageRows = 7

/** A store whose disk a test controls: how long an fsync takes, whether it fails, and what a crash leaves. */
export class MemoryStore implements Store {
  /** While set, every write fails with it and changes nothing. */
  failure: Error | undefined
  readonly #fsync: () => Promise<void>
  readonly #rows = new Map<string, Uint8Array>()
  /** For each write since the last fsync, the rows that would undo it. */
  #unsynced: Row[][] = []
  #hasCrashed = false

  constructor(fsync: () => Promise<void> = async () => {}) {
    this.#fsync = fsync
  }

  get(key: string): Uint8Array | undefined {
    return this.#rows.get(key)
  }

  async write(rows: Iterable<Row>, { sync }: { sync: boolean }): Promise<void> {
    const batch = [...rows].map(([key, value]): Row => [key, value && Buffer.from(value)])
    if (this.failure) throw this.failure
    // Readable before it is acknowledged, as in LevelDB, whose writes finish on another thread.
    this.#unsynced.push(batch.map(([key]) => [key, this.#rows.get(key)]))
    this.#apply(batch)
    if (sync) await this.#fsync()
    // The process that was waiting is gone, so it hears nothing.
    if (this.#hasCrashed) await new Promise(() => {})
    if (sync) this.#unsynced = []
  }

  async *scan({ gte, lt, reverse, limit }: Range): AsyncIterable<[string, Uint8Array][]> {
    const rows = [...this.#rows].filter(([key]) => key >= gte && key < lt)
    rows.sort(([a], [b]) => (a < b ? -1 : 1))
    const wanted = (reverse ? rows.reverse() : rows).slice(0, limit)
    while (wanted.length > 0) yield wanted.splice(0, pageRows)
  }

  clear(): Promise<void> {
    const deletions = [...this.#rows.keys()].map((key): Row => [key, undefined])
    return this.write(deletions, { sync: false })
  }

  async compact(): Promise<void> {}

  async close(): Promise<void> {}

  /** A backup. It has the first `unsyncedKept` of the writes that no fsync has covered; by default, all. */
  copy(unsyncedKept = Number.POSITIVE_INFINITY): MemoryStore {
    const copy = new MemoryStore(this.#fsync)
    copy.#apply(this.#rows)
    for (const undo of this.#unsynced.slice(unsyncedKept).reverse()) copy.#apply(undo)
    return copy
  }

  /** Cuts the power. Returns what the next start finds. */
  crash(unsyncedKept = 0): MemoryStore {
    this.#hasCrashed = true
    return this.copy(unsyncedKept)
  }

  holdsText(text: string): boolean {
    return [...this.#rows.values()].some((value) => Buffer.from(value).includes(text))
  }

  #apply(rows: Iterable<Row>): void {
    for (const [key, value] of rows) {
      if (value) this.#rows.set(key, value)
      else this.#rows.delete(key)
    }
  }
}
