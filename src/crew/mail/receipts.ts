import type { Mark, Recipient } from '../../base/generated/records.ts'
import type { Entry } from '../../log/entry.ts'
import { indexInId } from '../../log/record-id.ts'
import { kinds } from '../kernel/kinds.ts'
import type { RecordIndex } from '../kernel/record-index.ts'
import type { View } from '../kernel/view.ts'

export type DeliveryState = 'queued' | 'stored' | 'read'

/** The "mailbox" of a mark that only says the mail has reached the station. */
export const onStation = ''

export const mailboxOf = ({ name, assignment }: Omit<Recipient, 'station'>): string =>
  assignment ? `${name}:${assignment}` : name

/** A mark, with the local number of the log branch that holds its receipt. An owed mark has no branch yet. */
type Held = Mark & { branch?: number | undefined }

const isFurther = (a: Mark, b: Mark) =>
  (a.position - b.position || indexInId(a.record) - indexInId(b.record)) > 0

/**
 * Tracks how far into each sender's log a station has stored mail, and a mailbox has read it. One mark is
 * enough for a range, because mail is read in the order in which it was sent.
 */
export class Receipts implements View {
  readonly reads = [kinds.receipt]
  readonly #index: RecordIndex
  readonly #self: string
  #owed: Mark[]

  constructor(index: RecordIndex, self: string) {
    this.#index = index
    this.#self = self
    this.#owed = index.table.get<Mark[]>('owed') ?? []
  }

  apply(entry: Entry): void {
    const { archive, table } = this.#index
    const branch = archive.place(entry.segment.key)?.branch
    for (const mark of kinds.receipt.of(entry)?.marks ?? []) {
      const row = rowOf(entry.station, mark.mailbox, mark.log)
      const written = { ...mark, branch }
      table.put(row, this.#withMark(table.get<Held[]>(row) ?? [], written))
      if (entry.station === this.#self)
        this.#setOwed(this.#owed.filter((owed) => !this.#implies(written, owed)))
    }
  }

  /** This station's marks that are not yet in a receipt. They are saved, so they survive a crash. */
  get owed(): Mark[] {
    return this.#owed
  }

  /** Notes that a mailbox here has reached this entry in the sender's log, for the next receipt. */
  owe(mailbox: string, entry: Entry): void {
    const { archive } = this.#index
    const { key, log, position } = entry.segment
    const first = archive.forest.branches[archive.place(key)?.branch ?? -1]?.root
    if (!first || this.coverage(this.#self, mailbox, log)(entry)) return
    this.#setOwed(this.#withMark(this.#owed, { mailbox, log, first, position, record: entry.id }))
  }

  /** A test for whether an entry of this log lies within what a station has marked. */
  coverage(station: string, mailbox: string, log: string): (entry: Entry) => boolean {
    const written = this.#index.table.get<Mark[]>(rowOf(station, mailbox, log)) ?? []
    const owed =
      station === this.#self ? this.#owed.filter((mark) => mark.mailbox === mailbox && mark.log === log) : []
    const marks = [...written, ...owed]
    return (entry) => marks.some((mark) => this.#covers(mark, entry))
  }

  deliveryTo(recipient: Recipient, mail: Entry): DeliveryState {
    const reached = (mailbox: string) => this.coverage(recipient.station, mailbox, mail.segment.log)(mail)
    if (reached(mailboxOf(recipient))) return 'read'
    return recipient.station === mail.station || reached(onStation) ? 'stored' : 'queued'
  }

  #covers(mark: Mark, entry: Entry): boolean {
    return entry.segment.position <= mark.position && this.#index.archive.isUpTo(entry, mark.record)
  }

  /**
   * Whether `mark` makes `other` redundant. Two marks with the same start, from one branch of the reader's
   * history, cover the same chain of segments, so their positions can be compared before the mail has arrived
   * here. A reader restored from a backup may have seen a forked log in another order, so marks from
   * different branches are checked against the log itself.
   */
  #implies(mark: Held, other: Held): boolean {
    if (mark.first !== other.first || mark.mailbox !== other.mailbox) return false
    if (mark.branch === other.branch || mark.record === other.record) return !isFurther(other, mark)
    const end = this.#index.archive.entry(other.record)
    return end !== undefined && this.#covers(mark, end)
  }

  #withMark(marks: Held[], mark: Held): Held[] {
    if (marks.some((held) => this.#implies(held, mark))) return marks
    return [...marks.filter((held) => !this.#implies(mark, held)), mark]
  }

  #setOwed(marks: Mark[]): void {
    this.#owed = marks
    this.#index.table.put('owed', marks)
  }
}

const rowOf = (station: string, mailbox: string, log: string) => `marks/${station}/${mailbox}/${log}`

/** Mail to several recipients has the least advanced of their states. */
export function leastDelivered(states: DeliveryState[]): DeliveryState {
  return (['queued', 'stored'] as const).find((state) => states.includes(state)) ?? 'read'
}
