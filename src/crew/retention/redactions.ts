import type { Entry } from '../../log/entry.ts'
import { kinds } from '../kernel/kinds.ts'
import { operator } from '../kernel/names.ts'
import { PendingSet } from '../kernel/pending-set.ts'
import type { RecordIndex } from '../kernel/record-index.ts'
import type { View } from '../kernel/view.ts'
import type { Roster } from '../members/roster.ts'
import { mayWithdraw } from '../verdicts/view.ts'

type Redactor = Pick<Entry, 'station' | 'actor'>

/** Which records' text is to be erased. */
export class Redactions implements View {
  readonly reads = [kinds.redaction]
  /** Every record that a redaction names. Whether the redaction counts can change with the membership. */
  readonly named: PendingSet
  readonly #index: RecordIndex
  readonly #roster: Roster
  /** Caches the ids whose redaction has been found to count, until the roster changes. */
  readonly #upheld = new Set<string>()

  constructor(index: RecordIndex, roster: Roster) {
    this.#index = index
    this.#roster = roster
    this.named = new PendingSet(index.table, 'redacted')
  }

  load(): Promise<void> {
    return this.named.load()
  }

  apply(entry: Entry): void {
    const record = kinds.redaction.of(entry)?.record
    if (!record) return
    this.#index.addToGroup(`redaction/${record}`, entry)
    this.named.add(record)
  }

  /**
   * A record may be redacted by its author, that author's operator, or an admin's operator. An admin's
   * redaction counts even before the record has arrived.
   */
  mayRedact({ station, actor }: Redactor, id: string): boolean {
    if (actor === operator && this.#roster.everyone.some((one) => one.id === station && one.admin))
      return true
    const record = this.#index.archive.entry(id)
    return (
      record !== undefined &&
      this.#roster.isKeyOf(station, record.station) &&
      mayWithdraw(record.station, actor, record)
    )
  }

  has(id: string): boolean {
    if (!this.named.pending.has(id)) return false
    const holds =
      this.#upheld.has(id) || this.#index.group(`redaction/${id}`).some((entry) => this.mayRedact(entry, id))
    if (holds) this.#upheld.add(id)
    return holds
  }

  recount(): void {
    this.#upheld.clear()
  }

  /**
   * The records whose text must still be erased, and those whose text must be restored because their
   * redaction no longer counts.
   */
  due(among = [...this.named.pending]): { erase: string[]; restore: string[] } {
    const wrong = among.filter((id) => this.has(id) !== this.#index.archive.isErased(id))
    return { erase: wrong.filter((id) => this.has(id)), restore: wrong.filter((id) => !this.has(id)) }
  }
}
