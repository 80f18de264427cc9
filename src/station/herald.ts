import type { Recipient } from '../base/generated/records.ts'
import { limits } from '../base/limits.ts'
import { type Assignment, isAgent } from '../crew/assignment.ts'
import { kinds, theStation } from '../crew/kinds.ts'
import { operator } from '../crew/names.ts'
import { short } from '../crew/prompts/quoting.ts'
import { atWork } from '../crew/recipients.ts'
import type { Entry } from '../log/entry.ts'
import { Chores } from './chores.ts'
import type { Landings } from './landings.ts'
import type { Parts } from './parts.ts'
import { headline } from './tellings.ts'

const stuckStates = ['stalled', 'needs-login', 'out-of-quota', 'crashed']

/** Writes the station's own notices: to an agent, how what it asked for has gone; to a person, that a chain has run out. */
export class Herald {
  readonly #parts: Parts
  readonly #landings: Landings
  readonly #chores: Chores

  constructor(parts: Parts, landings: Landings) {
    this.#parts = parts
    this.#landings = landings
    this.#chores = new Chores(parts.say, () => this.#consider())
    parts.crew.on('work', () => this.#consider())
    parts.crew.on('changed', () => this.#considerChains())
    this.#consider()
    this.#considerChains()
  }

  stop(): Promise<void> {
    return this.#chores.stop()
  }

  #consider(): void {
    const { crew } = this.#parts
    for (const id of crew.expectations.pending) {
      const entry = crew.archive.entry(id)
      const to = entry && this.#authorOf(entry)
      if (!entry || !to) crew.expectations.settle(id)
      else if (kinds.proposal.of(entry)) this.#considerProposal(entry, to)
      else this.#considerSummons(crew.assignments.get(id), to)
    }
  }

  /** Undefined if no model is there to be woken. */
  #authorOf({ actor, record }: Entry): Recipient | undefined {
    const { crew } = this.#parts
    if (!record.assignment) return { name: actor, station: crew.self, assignment: '' }
    const author = crew.assignments.get(record.assignment)
    return author && !author.end && isAgent(author) ? atWork(author) : undefined
  }

  #considerSummons(assignment: Assignment | undefined, to: Recipient): void {
    if (!assignment) return
    const { crew } = this.#parts
    const { id, chain, end, progress, phase } = assignment
    const tell = (cause: string) =>
      this.#notify(cause, to, headline(this.#parts, assignment), { chain, about: id })
    if (end) {
      this.#chores.start(id, async () => {
        await this.#landings.land(assignment).catch(() => {})
        await tell(id)
        crew.expectations.settle(id)
      })
    } else if (
      progress &&
      stuckStates.includes(phase) &&
      !crew.archive.entryForKey(keyFor(progress.entry.id))
    ) {
      this.#chores.start(id, () => tell(progress.entry.id))
    }
  }

  #considerProposal(entry: Entry, to: Recipient): void {
    const { crew } = this.#parts
    const [proposal] = kinds.proposal.among([entry])
    const approved = proposal && crew.proposals.answerTo(proposal)
    if (approved === undefined) return
    const text = `Proposal ${short(entry.id)} was ${approved ? 'approved, and is in effect' : 'denied'}.`
    this.#chores.start(entry.id, () =>
      this.#notify(entry.id, to, text).then(() => crew.expectations.settle(entry.id)),
    )
  }

  /** Every station sees a chain run out, and only the one where it began says so. */
  #considerChains(): void {
    const { crew } = this.#parts
    for (const chain of crew.chains.spent.pending) {
      if (crew.archive.entry(chain)?.station !== crew.self) {
        crew.chains.spent.settle(chain)
        continue
      }
      const to = { name: operator, station: crew.self, assignment: '' }
      const text =
        `The agents have used the ${limits.chainTurns} turns that ${short(chain)} may set off, and can no longer ` +
        'wake or summon each other. A new message from you lets them go on.'
      const cause = `spent/${chain}`
      this.#chores.start(cause, () =>
        this.#notify(cause, to, text).then(() => crew.chains.spent.settle(chain)),
      )
    }
  }

  /** Once for each cause, whatever restarts come between. */
  #notify(cause: string, to: Recipient, text: string, { chain = '', about = '' } = {}): Promise<Entry> {
    const facts = { to: [to], all: false, urgent: false, reply: '', chain, turns: chain ? 1 : 0, about }
    return this.#parts.log.append(kinds.message.draft(facts, text, theStation), keyFor(cause))
  }
}

const keyFor = (cause: string) => `${theStation.name}//${cause}`
