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
import { renderMail } from '../mail/for-model.ts'
import type { WithMailboxes } from '../mail/mailbox-service.ts'

/** Gets an agent's mail into its turns. Mail counts as read only once the turn that held it is over. */
export class MailFeed {
  /** Urgent mail has come that the agent cannot take in the middle of a turn. */
  needsInterrupt = false
  /** A person's mail was in the last turn that ended. */
  heardPerson = false
  readonly #core: Core & WithMailboxes & WithScreens
  readonly #actor: Actor
  readonly #saved: SavedSession
  readonly #mentioned = new Set<string>()
  readonly #resultsInTurn: string[] = []
  /** Mail in the first turn. It is part of the task, so it does not count towards `heardPerson`. */
  #withBriefing: Entry[] = []
  #inTurn: Entry[] = []
  #steering: Promise<void> | undefined

  constructor(core: Core & WithMailboxes & WithScreens, actor: Actor, saved: SavedSession) {
    this.#core = core
    this.#actor = actor
    this.#saved = saved
  }

  get waiting(): Entry[] {
    return this.#core.mailboxes.batch(this.#actor)
  }

  /**
   * Whether mail is waiting that no earlier call has reported. An agent reads no mail after it finishes, so
   * `finish` is refused when there is some. Each message is reported once, so it cannot block `finish` for
   * ever.
   */
  hasUnmentionedMail(): boolean {
    const before = this.#mentioned.size
    for (const entry of this.waiting) if (entry.actor !== stationItself) this.#mentioned.add(entry.id)
    return this.#mentioned.size > before
  }

  /** Records that this mail is going into the agent's prompt. */
  offer(mail: Entry[]): void {
    // The mail that wakes the agent replaces its chain, so that a new exchange cannot spend the turns that
    // earlier chains have left.
    if (this.#inTurn.length === 0 && mail.length > 0) this.#saved.chain = ''
    if (this.#saved.turns === 0) this.#withBriefing = mail
    this.noteGiven(mail)
  }

  noteGiven(mail: Entry[]): void {
    const { crew, mailboxes, screens } = this.#core
    const shown = mailboxes.shownTo(this.#actor)
    for (const entry of mail) {
      shown.add(entry.id)
      const excerpt = entry.text.slice(0, limits.previewLength)
      screens.open(this.#actor.assignment).line(`✉ ${crew.roster.authorOf(entry)}\n${quote(excerpt)}`)
    }
    this.#inTurn.push(...mail)
    this.#saved.offered = [...new Set([...this.#saved.offered, ...mail.map(({ id }) => id)])]
    // The agent's next actions are charged to whichever of these chains has the most turns left.
    this.#saved.chain = crew.turnBudget.freshest([this.#saved.chain, ...mail.map(chainIn)].filter(Boolean))
  }

  noteResultGiven(assignment: string): void {
    this.#resultsInTurn.push(assignment)
  }

  /**
   * Puts urgent mail into the running turn, or sets `needsInterrupt` if the agent cannot take it. Earlier
   * mail goes along, because each sender's mail is read in order.
   */
  steerIfUrgent(agent: Agent): void {
    if (this.#steering || this.needsInterrupt) return
    const isUrgent = (entry: Entry) => kinds.message.of(entry)?.urgent
    if (!this.#core.mailboxes.unshown(this.#actor).some(isUrgent)) return
    const steer = async (mail: Entry[]) => {
      const told = await Promise.all(mail.map((entry) => renderMail(this.#core, entry)))
      if (await agent.steer(paragraphs('# Urgent mail', ...told)).catch(() => false)) this.offer(mail)
      else this.needsInterrupt = true
    }
    this.#steering = steer(this.waiting).finally(() => {
      this.#steering = undefined
    })
  }

  /**
   * Marks the turn's mail as read if `wasHeard`. Otherwise it stays unread and is offered again as a repeat.
   */
  async endTurn(wasHeard: boolean): Promise<void> {
    const { mailboxes } = this.#core
    await this.#steering
    if (wasHeard) {
      mailboxes.markShown(this.#actor)
      this.#saved.offered = []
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
