import { limits } from '../base/limits.ts'
import { type Actor, kinds } from '../crew/kinds.ts'
import { mailboxOf } from '../crew/receipts.ts'
import { type Entry, inLogOrder } from '../log/entry.ts'
import type { Parts } from './parts.ts'

/** A persona gets what was sent to its assignment, and what was left for it while it was not running. */
const mailboxesOf = (actor: Actor) => [...new Set([mailboxOf(actor), actor.name])]

/** Hands out this station's mail, and tells senders how far it has got. */
export class Postmaster {
  readonly #parts: Parts
  #timer: NodeJS.Timeout | undefined

  constructor(parts: Parts) {
    this.#parts = parts
    parts.crew.on('changed', () => this.#sendReceiptsSoon())
    this.#sendReceiptsSoon()
  }

  unread(actor: Actor): Entry[] {
    return mailboxesOf(actor)
      .flatMap((mailbox) => this.#parts.crew.mail.unread(mailbox).entries)
      .sort(inLogOrder)
  }

  all(actor: Actor, limit?: number): Entry[] {
    const entries = mailboxesOf(actor).flatMap((mailbox) => this.#parts.crew.mail.all(mailbox, limit))
    return entries.sort(inLogOrder).slice(-(limit ?? entries.length))
  }

  /** Returns a function that gives the next page of unread mail each time, without marking it. */
  reader(actor: Actor): () => Entry[] {
    const { mail } = this.#parts.crew
    const cursors = mailboxesOf(actor).map((mailbox) => ({ mailbox, next: mail.start(mailbox) }))
    return () =>
      cursors.flatMap((cursor) => {
        const page = mail.unread(cursor.mailbox, cursor.next, limits.pageItems)
        cursor.next = page.next
        return page.entries
      })
  }

  markRead(actor: Actor, entries: Entry[]): void {
    const { mail } = this.#parts.crew
    for (const mailbox of mailboxesOf(actor)) {
      const own = entries.filter((entry) => mail.isFor(mailbox, entry))
      if (own.length > 0) mail.markRead(mailbox, own)
    }
    this.#sendReceiptsSoon()
  }

  async sendReceipts(): Promise<void> {
    const { crew, log } = this.#parts
    clearTimeout(this.#timer)
    const marks = crew.receipts.owed.slice(0, limits.pageItems)
    if (marks.length > 0) await log.append(kinds.receipt.draft({ marks }))
    this.#timer = undefined
    this.#sendReceiptsSoon()
  }

  #sendReceiptsSoon(): void {
    if (this.#timer || this.#parts.crew.receipts.owed.length === 0) return
    // A closed log has already said why, and what is owed is sent after the next start.
    this.#timer = setTimeout(() => void this.sendReceipts().catch(() => {}), limits.receiptDelayMs)
  }
}
