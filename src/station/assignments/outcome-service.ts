import type { Recipient } from '../../base/generated/records.ts'
import { limits } from '../../base/limits.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { short } from '../../crew/kernel/quoting.ts'
import type { Entry } from '../../log/entry.ts'
import { modelBehind, notify, thisOperator, wasNotified } from '../kernel/notices.ts'
import { Chores } from '../kernel/reconciler.ts'
import type { Parts } from '../server/open-core.ts'
import type { Landings } from './branch-delivery.ts'
import { headline } from './for-model.ts'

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
      const to = entry && modelBehind(crew, entry)
      if (!entry || !to) crew.expectations.settle(id)
      else if (kinds.proposal.of(entry)) this.#considerProposal(entry, to)
      else this.#considerSummons(crew.assignments.get(id), to)
    }
  }

  #considerSummons(assignment: Assignment | undefined, to: Recipient): void {
    if (!assignment) return
    const { crew } = this.#parts
    const { id, chain, end, progress, phase } = assignment
    const tell = (cause: string) =>
      notify(this.#parts, cause, to, headline(this.#parts, assignment), { chain, about: id })
    if (end) {
      this.#chores.start(id, async () => {
        await this.#landings.land(assignment).catch(() => {})
        await tell(id)
        crew.expectations.settle(id)
      })
    } else if (progress && stuckStates.includes(phase) && !wasNotified(this.#parts, progress.entry.id)) {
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
      notify(this.#parts, entry.id, to, text).then(() => crew.expectations.settle(entry.id)),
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
      const to = thisOperator(crew)
      const text =
        `The agents have used the ${limits.chainTurns} turns that ${short(chain)} may set off, and can no longer ` +
        'wake or summon each other. A new message from you lets them go on.'
      const cause = `spent/${chain}`
      this.#chores.start(cause, () =>
        notify(this.#parts, cause, to, text).then(() => crew.chains.spent.settle(chain)),
      )
    }
  }
}
