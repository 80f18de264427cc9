import { limits } from '../../base/limits.ts'
import { chainIn } from '../../crew/assignments/turn-budget.ts'
import { type Actor, kinds } from '../../crew/kernel/kinds.ts'
import { operator, stationItself } from '../../crew/kernel/names.ts'
import { paragraphs, quote } from '../../crew/kernel/quoting.ts'
import type { Agent } from '../../host/agent/types.ts'
import type { Entry } from '../../log/entry.ts'
import type { WithScreens } from '../assignments/screens.ts'
import type { Core } from '../kernel/core.ts'
import type { SavedSession } from '../kernel/local-store.ts'
import { tellMail } from '../mail/for-model.ts'
import type { WithMailboxes } from '../mail/mailbox-service.ts'

/** Gets an agent's mail into its turns. Mail counts as read only once the turn that held it is over. */
export class MailFeed {
  /** Urgent mail has come that the agent cannot take in the middle of a turn. */
  needsInterrupt = false
  /** A person's mail was in the last turn that ended. */
  heardPerson = false
  readonly #core: Core & WithMailboxes & WithScreens
  readonly #actor: Actor
  readonly #note: SavedSession
  readonly #mentioned = new Set<string>()
  readonly #resultsInTurn: string[] = []
  /** Mail that came with the briefing is part of the task, and no conversation. */
  #withBriefing: Entry[] = []
  #inTurn: Entry[] = []
  #steering: Promise<void> | undefined

  constructor(core: Core & WithMailboxes & WithScreens, actor: Actor, note: SavedSession) {
    this.#core = core
    this.#actor = actor
    this.#note = note
  }

  get waiting(): Entry[] {
    return this.#core.mailboxes.batch(this.#actor)
  }

  /** Mail dies with its assignment, so a finish is held back for it. Once for each, so that it cannot be held for ever. */
  hasUnmentionedMail(): boolean {
    const before = this.#mentioned.size
    for (const entry of this.waiting) if (entry.actor !== stationItself) this.#mentioned.add(entry.id)
    return this.#mentioned.size > before
  }

  /** Notes that these are going into the agent's prompt. */
  offer(mail: Entry[]): void {
    // What woke it pays, so that an exchange cannot live on what is left of earlier ones.
    if (this.#inTurn.length === 0 && mail.length > 0) this.#note.chain = ''
    if (this.#note.turns === 0) this.#withBriefing = mail
    this.noteGiven(mail)
  }

  noteGiven(mail: Entry[]): void {
    const { crew, mailboxes, screens } = this.#core
    const shown = mailboxes.shownTo(this.#actor)
    for (const entry of mail) {
      shown.add(entry.id)
      const excerpt = entry.text.slice(0, limits.glimpseLength)
      screens.open(this.#actor.assignment).line(`✉ ${crew.roster.authorOf(entry)}\n${quote(excerpt)}`)
    }
    this.#inTurn.push(...mail)
    this.#note.offered = [...new Set([...this.#note.offered, ...mail.map(({ id }) => id)])]
    // What it does next is charged to whichever of the chains that reached it has most left.
    this.#note.chain = crew.turnBudget.freshest([this.#note.chain, ...mail.map(chainIn)].filter(Boolean))
  }

  noteResultGiven(assignment: string): void {
    this.#resultsInTurn.push(assignment)
  }

  /** Earlier mail goes along with urgent mail, since each sender's is read in order. */
  steerIfUrgent(agent: Agent): void {
    if (this.#steering || this.needsInterrupt) return
    const isUrgent = (entry: Entry) => kinds.message.of(entry)?.urgent
    if (!this.#core.mailboxes.news(this.#actor).some(isUrgent)) return
    const steer = async (mail: Entry[]) => {
      const told = await Promise.all(mail.map((entry) => tellMail(this.#core, entry)))
      if (await agent.steer(paragraphs('# Urgent mail', ...told)).catch(() => false)) this.offer(mail)
      else this.needsInterrupt = true
    }
    this.#steering = steer(this.waiting).finally(() => {
      this.#steering = undefined
    })
  }

  /** Mail of a turn that broke off stays unread, and is offered again as a repeat. */
  async endTurn(wasHeard: boolean): Promise<void> {
    const { mailboxes } = this.#core
    await this.#steering
    if (wasHeard) {
      mailboxes.markShown(this.#actor)
      this.#note.offered = []
    }
    this.heardPerson = this.#inTurn.some(
      (entry) => entry.actor === operator && !this.#withBriefing.includes(entry),
    )
    const shown = mailboxes.shownTo(this.#actor)
    for (const { id } of this.#inTurn.splice(0)) shown.delete(id)
    for (const id of this.#resultsInTurn.splice(0)) if (!wasHeard) shown.delete(id)
    this.needsInterrupt = false
  }
}
