import type { Recipient } from '../../base/generated/records.ts'
import { limits } from '../../base/limits.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { short } from '../../crew/kernel/quoting.ts'
import type { Entry } from '../../log/entry.ts'
import type { Core } from '../kernel/core.ts'
import { authorToNotify, notify, thisOperator, wasNotified } from '../kernel/notices.ts'
import { Reconciler } from '../kernel/reconciler.ts'
import type { WithBranches } from './branch-delivery.ts'
import { assignmentHeadline } from './for-model.ts'

const stuckStates = ['stalled', 'needs-login', 'out-of-quota', 'crashed']

/** Tells an agent how its summons or proposal has gone, and a person that a chain has used up its turns. */
export class OutcomeService {
  readonly #core: Core & WithBranches
  readonly #reconciler: Reconciler

  constructor(core: Core & WithBranches) {
    this.#core = core
    const { crew } = core
    this.#reconciler = new Reconciler(core, 'report outcomes', () => this.#plan())
    crew.on('records', this.#reconciler.wake)
    // A plain message can spend a chain's last turn.
    crew.on('changed', () => crew.turnBudget.spent.pending.size > 0 && this.#reconciler.wake())
  }

  stop(): Promise<void> {
    return this.#reconciler.stop()
  }

  #plan(): void {
    const { crew } = this.#core
    for (const id of crew.unreportedOutcomes.pending) {
      const entry = crew.archive.entry(id)
      const to = entry && authorToNotify(crew, entry)
      if (!entry || !to) crew.unreportedOutcomes.settle(id)
      else if (kinds.proposal.of(entry)) this.#planProposal(entry, to)
      else this.#planSummons(crew.assignments.get(id), to)
    }
    for (const chain of crew.turnBudget.spent.pending) this.#planSpentChain(chain)
  }

  #planSummons(assignment: Assignment | undefined, to: Recipient): void {
    if (!assignment) return
    const core = this.#core
    const { id, chain, end, progress, phase } = assignment
    const tell = (cause: string) =>
      notify(core, cause, to, assignmentHeadline(core, assignment), { chain, about: id })
    const job = { key: id, description: `tell ${to.name} about assignment ${short(id)}` }
    if (end) {
      const run = async () => {
        // The notice names the branch if there is one, and does not wait for one that cannot be made yet.
        await core.branches.deliver(assignment).catch(() => {})
        await tell(id)
        core.crew.unreportedOutcomes.settle(id)
      }
      this.#reconciler.want({ ...job, run })
    } else if (progress && stuckStates.includes(phase) && !wasNotified(core, progress.entry.id)) {
      this.#reconciler.want({ ...job, run: () => tell(progress.entry.id) })
    }
  }

  #planProposal(entry: Entry, to: Recipient): void {
    const { crew } = this.#core
    const { id } = entry
    const [proposal] = kinds.proposal.among([entry])
    const approved = proposal && crew.proposals.answerTo(proposal)
    if (approved === undefined) return
    const text = `Proposal ${short(id)} was ${approved ? 'approved, and is in effect' : 'denied'}.`
    this.#reconciler.want({
      key: id,
      description: `tell ${to.name} about proposal ${short(id)}`,
      run: () => notify(this.#core, id, to, text).then(() => crew.unreportedOutcomes.settle(id)),
    })
  }

  /** Every station sees a chain run out, and only the one where it began says so. */
  #planSpentChain(chain: string): void {
    const { crew } = this.#core
    const { spent } = crew.turnBudget
    if (crew.archive.entry(chain)?.station !== crew.self) {
      spent.settle(chain)
      return
    }
    const text =
      `The agents have used the ${limits.chainTurns} turns that ${short(chain)} may set off, and can no longer ` +
      'wake or summon each other. A new message from you lets them go on.'
    const key = `spent/${chain}`
    this.#reconciler.want({
      key,
      description: `tell the operator that ${short(chain)} has used its turns`,
      run: () => notify(this.#core, key, thisOperator(crew), text).then(() => spent.settle(chain)),
    })
  }
}
