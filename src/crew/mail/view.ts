import { type Entry, inLogOrder } from '../../log/entry.ts'
import type { Addressed } from '../kernel/kinds.ts'
import { kinds } from '../kernel/kinds.ts'
import type { RecordIndex } from '../kernel/record-index.ts'
import type { View } from '../kernel/view.ts'
import { mailboxOf, onStation, type Receipts } from './receipts.ts'

/** Messages and reports are both mail. */
export const addressingOf = (entry: Entry): Addressed | undefined =>
  kinds.message.of(entry) ?? kinds.reportOpened.of(entry)

/** The mail that one run of segments brought to one mailbox: the segments' keys, and the last mail's id. */
interface Bundle {
  segments: string[]
  last: string
  /** The latest clock in this bundle or any before it. Mail does not arrive in clock order. */
  clock: number
  /** The earliest clock in this bundle. */
  first: number
  /** The earliest clock in this bundle or any after it. It is updated only while the bundle is unread. */
  floor: number
}

/**
 * This station's mailboxes. Each is a numbered list of bundles, so a run of segments adds one row however
 * much mail it holds.
 */
export class Mail implements View {
  readonly reads = [kinds.message, kinds.reportOpened]
  readonly #index: RecordIndex
  readonly #receipts: Receipts
  readonly #self: string
  /** The mail that the current run of segments has brought, by mailbox. */
  readonly #arrivals = new Map<string, Entry[]>()
  #lastArrival: Entry | undefined

  constructor(index: RecordIndex, receipts: Receipts, self: string) {
    this.#index = index
    this.#receipts = receipts
    this.#self = self
  }

  apply(entry: Entry): void {
    const reply = kinds.message.of(entry)?.reply
    if (reply) this.#index.addToGroup(`replies/${reply}`, entry)
    for (const recipient of addressingOf(entry)?.to ?? []) {
      if (recipient.station !== this.#self) continue
      const mailbox = mailboxOf(recipient)
      if (!this.#arrivals.get(mailbox)?.push(entry)) this.#arrivals.set(mailbox, [entry])
      this.#lastArrival = entry
    }
  }

  endRun(): void {
    const latest = this.#lastArrival
    if (!latest) return
    for (const [mailbox, entries] of this.#arrivals) {
      const count = this.size(mailbox)
      const segments = [...new Set(entries.map((entry) => entry.segment.key))]
      const last = entries.at(-1)
      const clock = Math.max(last?.segment.clock ?? 0, this.#bundle(mailbox, count - 1)?.clock ?? 0)
      const first = entries[0]?.segment.clock ?? 0
      this.#lowerFloors(mailbox, count, first)
      this.#index.table.put(`mail/${mailbox}/${count}`, {
        segments,
        last: last?.id,
        clock,
        first,
        floor: first,
      })
      this.#index.table.put(`mail/${mailbox}`, count + 1)
    }
    if (latest.station !== this.#self) this.#receipts.owe(onStation, latest)
    this.#arrivals.clear()
    this.#lastArrival = undefined
  }

  /** The number of bundles. */
  size(mailbox: string): number {
    return this.#index.table.get<number>(`mail/${mailbox}`) ?? 0
  }

  /** The first bundle that may hold something unread. */
  start(mailbox: string): number {
    return this.#index.table.get<number>(`mail/${mailbox}/unread`) ?? 0
  }

  /**
   * Unread mail from bundle `from` onwards, oldest first. Reads whole bundles until it has `enough` entries.
   */
  unread(mailbox: string, from = this.start(mailbox), enough = Number.POSITIVE_INFINITY) {
    const size = this.size(mailbox)
    const entries: Entry[] = []
    let next = from
    while (next < size && entries.length < enough)
      for (const entry of this.#unreadIn(mailbox, next++)) entries.push(entry)
    return { entries: entries.sort(inLogOrder), next }
  }

  /** The oldest unread mail that passes a test, oldest first. */
  oldestUnread(mailbox: string, limit: number, wanted: (entry: Entry) => boolean): Entry[] {
    let entries: Entry[] = []
    let lastClock = Number.POSITIVE_INFINITY
    for (let index = this.start(mailbox); ; index++) {
      const bundle = this.#bundle(mailbox, index)
      if (!bundle || bundle.floor > lastClock) return entries.sort(inLogOrder)
      if (bundle.first > lastClock) continue
      for (const entry of this.#unreadIn(mailbox, index)) if (wanted(entry)) entries.push(entry)
      if (entries.length < limit) continue
      entries = entries.sort(inLogOrder).slice(0, limit)
      lastClock = entries.at(-1)?.segment.clock ?? 0
    }
  }

  /** The latest mail, read or not, oldest first. */
  all(mailbox: string, limit = Number.POSITIVE_INFINITY): Entry[] {
    let entries: Entry[] = []
    for (let index = this.size(mailbox) - 1; index >= 0; index--) {
      if (entries.length >= limit) {
        entries = entries.sort(inLogOrder).slice(-limit)
        if ((this.#bundle(mailbox, index)?.clock ?? 0) < (entries[0]?.segment.clock ?? 0)) break
      }
      for (const entry of this.#open(mailbox, index)) entries.push(entry)
    }
    return entries.sort(inLogOrder).slice(-limit)
  }

  /** Marks these entries as read, along with all earlier mail from the same logs to this mailbox. */
  markRead(mailbox: string, entries: Entry[]): void {
    for (const [index, entry] of entries.entries()) {
      const next = entries[index + 1]?.segment
      const isImplied =
        next === entry.segment || (next?.log === entry.segment.log && next.parents[0] === entry.segment.hash)
      if (!isImplied) this.#receipts.owe(mailbox, entry)
    }
    let start = this.start(mailbox)
    while (this.#isFullyRead(mailbox, start)) start++
    this.#index.table.put(`mail/${mailbox}/unread`, start)
  }

  repliesTo(id: string): Entry[] {
    return this.#index.group(`replies/${id}`)
  }

  isFor(mailbox: string, entry: Entry): boolean {
    return (
      addressingOf(entry)?.to.some((to) => to.station === this.#self && mailboxOf(to) === mailbox) ?? false
    )
  }

  #bundle(mailbox: string, index: number): Bundle | undefined {
    return this.#index.table.get<Bundle>(`mail/${mailbox}/${index}`)
  }

  #lowerFloors(mailbox: string, end: number, floor: number): void {
    for (let index = end - 1; ; index--) {
      const bundle = this.#bundle(mailbox, index)
      if (!bundle || bundle.floor <= floor || index < this.start(mailbox)) return
      this.#index.table.put(`mail/${mailbox}/${index}`, { ...bundle, floor })
    }
  }

  #unreadIn(mailbox: string, index: number): Entry[] {
    const entries = this.#open(mailbox, index)
    const isRead = this.#receipts.coverage(this.#self, mailbox, entries[0]?.segment.log ?? '')
    return entries.filter((entry) => !isRead(entry))
  }

  #isFullyRead(mailbox: string, index: number): boolean {
    const bundle = this.#bundle(mailbox, index)
    const last = bundle && this.#index.archive.entry(bundle.last)
    return last !== undefined && this.#receipts.coverage(this.#self, mailbox, last.segment.log)(last)
  }

  #open(mailbox: string, index: number): Entry[] {
    return (this.#bundle(mailbox, index)?.segments ?? []).flatMap(
      (key) =>
        this.#index.archive
          .segment(key)
          ?.entries.filter((entry) => this.isFor(mailbox, entry) && this.#index.counts(entry)) ?? [],
    )
  }
}
