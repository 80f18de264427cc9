import type { Entry } from '../../log/entry.ts'
import type { Table } from '../../log/table.ts'
import { kinds } from '../kernel/kinds.ts'
import { reservedNames } from '../kernel/names.ts'
import { PendingSet } from '../kernel/pending-set.ts'
import type { View } from '../kernel/view.ts'

/** Summonses and proposals by this station's personas whose authors have not yet been told the outcome. */
export class UnreportedOutcomes extends PendingSet implements View {
  readonly reads = [kinds.summons, kinds.proposal]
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
