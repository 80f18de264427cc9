import { startingWith } from '../../log/store.ts'
import type { Table } from '../../log/table.ts'

/** Ids that the station has yet to deal with. Saved with the views, so a restart picks them up. */
export class PendingSet {
  readonly pending = new Set<string>()
  readonly #table: Table
  readonly #prefix: string

  constructor(table: Table, name: string) {
    this.#table = table
    this.#prefix = `${name}/`
  }

  async load(): Promise<void> {
    for (const [, id] of await this.#table.scan<string>(startingWith(this.#prefix))) this.pending.add(id)
  }

  add(id: string): void {
    this.pending.add(id)
    this.#table.put(this.#prefix + id, id)
  }

  settle(id: string): void {
    if (this.pending.delete(id)) this.#table.delete(this.#prefix + id)
  }
}
