import type { Entry } from '../log/entry.ts'
import type { Table } from '../log/table.ts'
import { Backlog } from './backlog.ts'
import { kinds } from './kinds.ts'
import { reservedNames } from './names.ts'

/** Summonses and proposals by this station's personas, who have yet to be told the outcome. */
export class Expectations extends Backlog {
  readonly #self: string

  constructor(table: Table, self: string) {
    super(table, 'expected')
    this.#self = self
  }

  apply(entry: Entry): void {
    if (entry.station !== this.#self || reservedNames.includes(entry.actor)) return
    if (kinds.summons.of(entry) || kinds.proposal.of(entry)) this.add(entry.id)
  }
}
