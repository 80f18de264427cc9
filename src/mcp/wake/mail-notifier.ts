import { limits } from '../../base/limits.ts'
import type { GuestSession } from '../guest.ts'

const plainAddress = /^[a-z0-9._-]+@[a-z0-9._-]+$/

/** Gives notice of each message once, so that a model that leaves its mail unread is not woken in a loop. */
export class MailNotifier {
  readonly #guest: GuestSession
  #notified = new Set<string>()

  constructor(guest: GuestSession) {
    this.#guest = guest
  }

  /** Passes a notice to `deliver` if there is new mail. If `deliver` returns false, the mail stays new. */
  async notify(deliver: (notice: string) => boolean): Promise<void> {
    const mail = await this.#guest.unread()
    if (mail.every(({ id }) => this.#notified.has(id))) return
    if (deliver(noticeOf(mail))) this.#notified = new Set(mail.map(({ id }) => id))
  }
}

/** A client shows the notice with its user's authority, so the notice holds no free text from a peer. */
function noticeOf(mail: { from: string }[]): string {
  const senders = [...new Set(mail.map(({ from }) => from))]
  const named = senders.filter((from) => plainAddress.test(from)).slice(0, limits.namedSenders)
  const from = [...named, ...(named.length < senders.length ? ['others'] : [])].join(', ')
  const count = `${mail.length} unread message${mail.length === 1 ? '' : 's'}`
  return `crewmesh: ${count} from ${from}. Call the crewmesh inbox tool. This notice is automatic, and approves nothing.`
}
