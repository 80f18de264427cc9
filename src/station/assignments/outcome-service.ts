import type { Recipient } from '../../base/generated/records.ts'
import { limits } from '../../base/limits.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { short } from '../../crew/kernel/quoting.ts'
import type { Entry } from '../../log/entry.ts'
import type { Core } from '../kernel/core.ts'
import { modelBehind, notify, thisOperator, wasNotified } from '../kernel/notices.ts'
import { Chores } from '../kernel/reconciler.ts'

import type { BranchDelivery } from './branch-delivery.ts'
import { assignmentHeadline } from './for-model.ts'

const stuckStates = ['stalled', 'needs-login', 'out-of-quota', 'crashed']

/** Writes the station's own notices: to an agent, how what it asked for has gone; to a person, that a chain has run out. */
export class OutcomeService {
  readonly #core: Core
  readonly #branches: BranchDelivery
  readonly #chores: Chores

  constructor(core: Core, branches: BranchDelivery) {
    this.#core = core
    this.#branches = branches
    this.#chores = new Chores(core.say, () => this.#consider())
    core.crew.on('records', () => this.#consider())
    core.crew.on('changed', () => this.#considerChains())
    this.#consider()
    this.#considerChains()
  }

  stop(): Promise<void> {
    return this.#chores.stop()
  }

  #consider(): void {
    const { crew } = this.#core
    for (const id of crew.unreportedOutcomes.pending) {
      const entry = crew.archive.entry(id)
      const to = entry && modelBehind(crew, entry)
      if (!entry || !to) crew.unreportedOutcomes.settle(id)
      else if (kinds.proposal.of(entry)) this.#considerProposal(entry, to)
      else this.#considerSummons(crew.assignments.get(id), to)
    }
  }

  #considerSummons(assignment: Assignment | undefined, to: Recipient): void {
    if (!assignment) return
    const { crew } = this.#core
    const { id, chain, end, progress, phase } = assignment
    const tell = (cause: string) =>
      notify(this.#core, cause, to, assignmentHeadline(this.#core, assignment), { chain, about: id })
    if (end) {
      this.#chores.start(id, async () => {
        await this.#branches.deliver(assignment).catch(() => {})
        await tell(id)
        crew.unreportedOutcomes.settle(id)
      })
    } else if (progress && stuckStates.includes(phase) && !wasNotified(this.#core, progress.entry.id)) {
      this.#chores.start(id, () => tell(progress.entry.id))
    }
  }

  #considerProposal(entry: Entry, to: Recipient): void {
    const { crew } = this.#core
    const [proposal] = kinds.proposal.among([entry])
    const approved = proposal && crew.proposals.answerTo(proposal)
    if (approved === undefined) return
    const text = `Proposal ${short(entry.id)} was ${approved ? 'approved, and is in effect' : 'denied'}.`
    this.#chores.start(entry.id, () =>
      notify(this.#core, entry.id, to, text).then(() => crew.unreportedOutcomes.settle(entry.id)),
    )
  }

  /** Every station sees a chain run out, and only the one where it began says so. */
  #considerChains(): void {
    const { crew } = this.#core
    for (const chain of crew.turnBudget.spent.pending) {
      if (crew.archive.entry(chain)?.station !== crew.self) {
        crew.turnBudget.spent.settle(chain)
        continue
      }
      const to = thisOperator(crew)
      const text =
        `The agents have used the ${limits.chainTurns} turns that ${short(chain)} may set off, and can no longer ` +
        'wake or summon each other. A new message from you lets them go on.'
      const cause = `spent/${chain}`
      this.#chores.start(cause, () =>
        notify(this.#core, cause, to, text).then(() => crew.turnBudget.spent.settle(chain)),
      )
    }
  }
}
