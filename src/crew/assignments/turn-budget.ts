import { limits } from '../../base/limits.ts'
import type { Entry } from '../../log/entry.ts'
import type { Table } from '../../log/table.ts'
import { kinds } from '../kernel/kinds.ts'
import { PendingSet } from '../kernel/pending-set.ts'
import type { View } from '../kernel/view.ts'

const mailIn = (entry: Entry) => kinds.message.of(entry) ?? kinds.reportOpened.of(entry)

/**
 * The id of a record's chain, which is all that one message or summons from a person has set off. A record
 * that names no chain begins its own.
 */
export const chainIn = (entry: Entry): string => mailIn(entry)?.chain || entry.id

/** Counts the agent turns that each chain has used. It counts from the log, so no restart resets it. */
export class TurnBudget implements View {
  readonly reads = [kinds.message, kinds.reportOpened, kinds.summons]
  /** Chains that have run out of turns, and whose person has not yet been told. */
  readonly spent: PendingSet
  readonly #table: Table

  constructor(table: Table) {
    this.#table = table
    this.spent = new PendingSet(table, 'spent')
  }

  load(): Promise<void> {
    return this.spent.load()
  }

  apply(entry: Entry): void {
    const summons = kinds.summons.of(entry)
    const facts = summons ? { chain: summons.chain, turns: Number(summons.agent) } : mailIn(entry)
    if (!facts?.chain || facts.turns === 0) return
    const wasSpent = this.isSpent(facts.chain)
    this.#table.put(`chain/${facts.chain}`, this.used(facts.chain) + facts.turns)
    if (!wasSpent && this.isSpent(facts.chain)) this.spent.add(facts.chain)
  }

  used(chain: string): number {
    return this.#table.get<number>(`chain/${chain}`) ?? 0
  }

  isSpent(chain: string): boolean {
    return this.used(chain) >= limits.chainTurns
  }

  /** The chain with the most turns left. */
  freshest(chains: string[]): string {
    return chains.toSorted((a, b) => this.used(a) - this.used(b))[0] ?? ''
  }
}
