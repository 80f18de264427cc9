import { limits } from '../../base/limits.ts'
import { chainIn } from '../../crew/chains.ts'
import { type Actor, kinds } from '../../crew/kinds.ts'
import { operator } from '../../crew/names.ts'
import { paragraphs, quote } from '../../crew/prompts/quoting.ts'
import type { Agent } from '../../host/agent/types.ts'
import type { Entry } from '../../log/entry.ts'
import type { SessionNote } from '../notes.ts'
import { tellMail } from '../tellings.ts'
import type { Hosting } from './hosting.ts'

/** Gets an agent's mail into its turns. Mail counts as read only once the turn that held it is over. */
export class Delivery {
  /** Urgent mail has come that the agent cannot take in the middle of a turn. */
  needsInterrupt = false
  /** A person's mail was in the last turn that ended. */
  heardPerson = false
  readonly #parts: Hosting
  readonly #actor: Actor
  readonly #note: SessionNote
  #inTurn: Entry[] = []
  #steering: Promise<void> | undefined

  constructor(parts: Hosting, actor: Actor, note: SessionNote) {
    this.#parts = parts
    this.#actor = actor
    this.#note = note
  }

  get waiting(): Entry[] {
    return this.#parts.postmaster.batch(this.#actor)
  }

  /** Notes that the agent is being given these. */
  offer(mail: Entry[]): void {
    const { crew, postmaster, screens } = this.#parts
    const shown = postmaster.shownTo(this.#actor)
    for (const entry of mail) {
      shown.add(entry.id)
      const excerpt = entry.text.slice(0, limits.topicLength * 5)
      screens.open(this.#actor.assignment).line(`✉ ${crew.roster.authorOf(entry)}\n${quote(excerpt)}`)
    }
    // What woke it pays, so that an exchange cannot live on what is left of earlier ones.
    if (this.#inTurn.length === 0 && mail.length > 0) this.#note.chain = ''
    this.#inTurn.push(...mail)
    this.#note.offered = [...new Set([...this.#note.offered, ...mail.map(({ id }) => id)])]
    this.heard(mail)
  }

  /** What the agent does next is charged to whichever of the chains that reached it has most left. */
  heard(mail: Entry[]): void {
    this.#note.chain = this.#parts.crew.chains.freshest(
      [this.#note.chain, ...mail.map(chainIn)].filter(Boolean),
    )
  }

  /** Earlier mail goes along with urgent mail, since each sender's is read in order. */
  steerIfUrgent(agent: Agent): void {
    if (this.#steering || this.needsInterrupt) return
    const isUrgent = (entry: Entry) => kinds.message.of(entry)?.urgent
    if (!this.#parts.postmaster.news(this.#actor).some(isUrgent)) return
    const steer = async (mail: Entry[]) => {
      const told = await Promise.all(mail.map((entry) => tellMail(this.#parts, entry)))
      if (await agent.steer(paragraphs('# Urgent mail', ...told)).catch(() => false)) this.offer(mail)
      else this.needsInterrupt = true
    }
    this.#steering = steer(this.waiting).finally(() => {
      this.#steering = undefined
    })
  }

  /** Mail of a turn that broke off stays unread, and is offered again as a repeat. */
  async endTurn(wasHeard: boolean): Promise<void> {
    const { postmaster } = this.#parts
    await this.#steering
    if (wasHeard) {
      postmaster.markShown(this.#actor)
      this.#note.offered = []
    }
    this.heardPerson = this.#inTurn.some(({ actor }) => actor === operator)
    const shown = postmaster.shownTo(this.#actor)
    for (const { id } of this.#inTurn.splice(0)) shown.delete(id)
    this.needsInterrupt = false
  }
}
