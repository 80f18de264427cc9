import pLimit from 'p-limit'
import { limits } from '../../base/limits.ts'
import { takesMail } from '../../crew/assignments/access.ts'
import { type Actor, kinds, theOperator } from '../../crew/kernel/kinds.ts'
import { mailboxOf } from '../../crew/mail/receipts.ts'
import { addressingOf } from '../../crew/mail/view.ts'
import { type Entry, inLogOrder } from '../../log/entry.ts'
import type { Core } from '../kernel/core.ts'
import { write } from '../kernel/write.ts'

/** A persona gets what was sent to its assignment, and what was left for it while it was not running. */
const mailboxesOf = (actor: Actor) => [...new Set([mailboxOf(actor), actor.name])]

/** Hands out this station's mail, and tells senders how far it has got. */
export class MailboxService {
  readonly #core: Core
  readonly #shown = new Map<string, Set<string>>()
  readonly #receiptLock = pLimit(1)
  #timer: NodeJS.Timeout | undefined
  #dueMs = Number.POSITIVE_INFINITY

  constructor(core: Core) {
    this.#core = core
    core.crew.on('changed', ({ segments }) => {
      for (const { entries } of segments) this.#acknowledge(entries)
    })
    this.#sendReceiptsWithin(limits.receiptDelayMs)
  }

  /** Oldest first. */
  unread(actor: Actor, limit = Number.POSITIVE_INFINITY): Entry[] {
    const takes = this.accepts(actor)
    return mailboxesOf(actor)
      .flatMap((mailbox) => this.#core.crew.mail.oldestUnread(mailbox, limit, takes))
      .sort(inLogOrder)
      .slice(0, limit)
  }

  /** Unread mail that the reader has not been shown by other means, and that is therefore worth a turn. */
  unshown(actor: Actor): Entry[] {
    return this.unread(actor).filter((entry) => this.#isNews(actor, entry))
  }

  /** The oldest mail from `news`, as much as one prompt holds. */
  batch(actor: Actor): Entry[] {
    let bytes = 0
    return this.unshown(actor).filter((entry) => {
      const fits = bytes < limits.promptMailBytes
      // A report or an assignment's result is shown with an excerpt, which also takes room in the prompt.
      bytes += entry.body.length + (kinds.message.of(entry)?.about === '' ? 0 : limits.excerptBytes)
      return fits
    })
  }

  #isNews(actor: Actor, entry: Entry): boolean {
    const shown = this.#shown.get(mailboxOf(actor))
    return !shown || !(shown.has(entry.id) || shown.has(kinds.message.of(entry)?.about ?? ''))
  }

  /** Ids of the mail in a reader's current prompt, and of the assignments whose ends it has waited for. */
  shownTo(actor: Actor): Set<string> {
    const shown = this.#shown.get(mailboxOf(actor)) ?? new Set()
    this.#shown.set(mailboxOf(actor), shown)
    return shown
  }

  /**
   * Marks shown mail as read. A read mark covers all of a sender's earlier mail, so for each sender this
   * stops at the first message that has not been shown.
   */
  markShown(actor: Actor, also: Entry[] = []): void {
    const justShown = new Set(also.map(({ id }) => id))
    const gaps = new Set<string>()
    const shown = this.unread(actor).filter((entry) => {
      if (this.#isNews(actor, entry) && !justShown.has(entry.id)) gaps.add(entry.segment.log)
      return !gaps.has(entry.segment.log)
    })
    this.markRead(actor, shown)
  }

  forget(actor: Actor): void {
    this.#shown.delete(mailboxOf(actor))
  }

  all(actor: Actor, limit?: number): Entry[] {
    const entries = mailboxesOf(actor).flatMap((mailbox) => this.#core.crew.mail.all(mailbox, limit))
    return entries
      .filter(this.accepts(actor))
      .sort(inLogOrder)
      .slice(-(limit ?? entries.length))
  }

  /** Returns a function that gives the next page of unread mail each time, without marking it. */
  reader(actor: Actor): () => Entry[] {
    const { mail } = this.#core.crew
    const cursors = mailboxesOf(actor).map((mailbox) => ({ mailbox, next: mail.start(mailbox) }))
    return () =>
      cursors.flatMap((cursor) => {
        const page = mail.unread(cursor.mailbox, cursor.next, limits.pageItems)
        cursor.next = page.next
        return page.entries.filter(this.accepts(actor))
      })
  }

  markRead(actor: Actor, entries: Entry[]): void {
    const { mail } = this.#core.crew
    for (const mailbox of mailboxesOf(actor)) {
      const own = entries.filter((entry) => mail.isFor(mailbox, entry))
      if (own.length > 0) mail.markRead(mailbox, own)
    }
    this.#acknowledge(entries)
  }

  async sendReceipts(): Promise<void> {
    const { crew, log } = this.#core
    clearTimeout(this.#timer)
    this.#dueMs = Number.POSITIVE_INFINITY
    // Marks count as owed until their receipt is on disk, so without the lock they could be sent twice.
    await this.#receiptLock(async () => {
      const marks = crew.receipts.owed.slice(0, limits.pageItems)
      if (marks.length > 0) await write(log, theOperator, kinds.receipt, { marks })
      if (marks.length === limits.pageItems) this.#sendReceiptsWithin(limits.receiptDelayMs)
    })
  }

  /**
   * Returns a filter for the mail that this reader accepts. The sender's station checks this too, but the
   * host cannot rely on that to protect its agent.
   */
  accepts(actor: Actor): (entry: Entry) => boolean {
    const { crew } = this.#core
    const reader = actor.assignment && crew.assignments.get(actor.assignment)
    return ({ station, record }) =>
      !reader || takesMail(crew, reader, { station, assignment: record.assignment })
  }

  /**
   * Schedules receipts for these entries. Every receipt is replicated to every station, so the delay grows
   * with the number of recipients, to let a broadcast spread before its receipts do.
   */
  #acknowledge(entries: Entry[]): void {
    const { self } = this.#core.crew
    let fewest = Number.POSITIVE_INFINITY
    for (const entry of entries) {
      const to = addressingOf(entry)?.to
      if (to && to.length < fewest && to.some(({ station }) => station === self)) fewest = to.length
    }
    if (Number.isFinite(fewest))
      this.#sendReceiptsWithin(Math.min(fewest, limits.burst) * limits.receiptDelayMs)
  }

  #sendReceiptsWithin(delayMs: number): void {
    const dueMs = performance.now() + delayMs
    if (dueMs >= this.#dueMs || this.#core.crew.receipts.owed.length === 0) return
    clearTimeout(this.#timer)
    this.#dueMs = dueMs
    // A failure is ignored: the log has already reported why it closed, and the receipts that are owed are
    // sent after the next start.
    this.#timer = setTimeout(() => void this.sendReceipts().catch(() => {}), delayMs)
  }
}

export interface WithMailboxes {
  mailboxes: MailboxService
}
