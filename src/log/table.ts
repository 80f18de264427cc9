import { asBuffer } from '../base/bytes.ts'
import { type Range, type Row, type Store, scanAll } from './store.ts'

/** The rows of the views: JSON values that are changed in memory at once, and saved in the background. */
export class Table {
  readonly #store: Store
  #unsaved = new Map<string, unknown>()
  #saving = new Map<string, unknown>()
  #lastSave: Promise<void> = Promise.resolve()
  #abandoned: Error | undefined

  constructor(store: Store) {
    this.#store = store
  }

  get unsavedRows(): number {
    return this.#unsaved.size
  }

  /** A value may be changed in place, as long as it is then `put` back. */
  get<T>(key: string): T | undefined {
    if (this.#unsaved.has(key)) return this.#unsaved.get(key) as T | undefined
    if (this.#saving.has(key)) return this.#saving.get(key) as T | undefined
    const stored = this.#store.get(key)
    return stored && parse<T>(stored)
  }

  put(key: string, value: unknown): void {
    this.#unsaved.set(key, value)
  }

  delete(key: string): void {
    this.#unsaved.set(key, undefined)
  }

  async scan<T>(range: Range): Promise<[string, T][]> {
    await this.save()
    return (await scanAll(this.#store, range)).map(([key, value]) => [key, parse<T>(value)])
  }

  /** Saves every change so far, in one atomic write. No fsync: the log can always make the rows again. */
  save(): Promise<void> {
    const write = () => this.#write()
    this.#lastSave = this.#lastSave.then(write, write)
    return this.#lastSave
  }

  /** Makes sure that the unsaved rows never reach the store: every later save fails with this error. */
  abandon(error: Error): void {
    this.#abandoned = error
  }

  /** Drops a row's earlier values from the store's files. That takes two passes, for the reason given at `Log.scrub`. */
  async scrub(key: string): Promise<void> {
    for (let pass = 0; pass < 2; pass++) {
      this.put(key, this.get(key))
      await this.save()
      await this.#store.compact(key, `${key}\0`)
    }
  }

  async #write(): Promise<void> {
    if (this.#abandoned) throw this.#abandoned
    if (this.#unsaved.size === 0) return
    this.#saving = this.#unsaved
    this.#unsaved = new Map()
    try {
      await this.#store.write([...this.#saving].map(toRow), { sync: false })
    } catch (error) {
      // Kept for the next save, whose checkpoint would otherwise cover rows that were never written.
      this.#unsaved = new Map([...this.#saving, ...this.#unsaved])
      throw error
    } finally {
      this.#saving = new Map()
    }
  }
}

const parse = <T>(bytes: Uint8Array) => JSON.parse(asBuffer(bytes).toString()) as T

const toRow = ([key, value]: [string, unknown]): Row => [
  key,
  value === undefined ? undefined : Buffer.from(JSON.stringify(value)),
]
