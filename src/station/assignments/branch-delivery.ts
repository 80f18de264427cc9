import { CrewError, codeOf, messageOf } from '../../base/errors.ts'
import { type Assignment, branchOf, type Change, type Code } from '../../crew/assignments/assignment.ts'
import { kinds, theStation } from '../../crew/kernel/kinds.ts'
import { short } from '../../crew/kernel/quoting.ts'
import type { Core } from '../kernel/core.ts'
import { write } from '../kernel/write.ts'
import { isBranchRetryDue, storeBranchProblem } from './branch-problems.ts'

/**
 * Brings what a persona changed into this station's git store, and into the summoner's repository as a
 * branch.
 */
export class BranchDelivery {
  readonly #core: Core
  readonly #underWay = new Map<string, Promise<void>>()

  constructor(core: Core) {
    this.#core = core
  }

  /** Fetches an assignment's change and imports it into this station's git store. */
  async fetch(assignment: Assignment): Promise<{ code: Code; change: Change }> {
    const { blobs, crew, code: store } = this.#core
    const { code, change, host, id } = assignment
    if (!code || !change) {
      const why = assignment.end ? 'changed nothing' : `has not ended; see \`crewmesh wait ${short(id)}\``
      throw new CrewError('no-changes', `Assignment ${short(id)} ${why}.`)
    }
    try {
      await store.importChange(code.project, code.snapshot, change, await blobs.fetch(change.pack, host))
    } catch (error) {
      if (codeOf(error) === 'unavailable') {
        const next = `They arrive when ${crew.roster.nameOf(host)} is back.`
        throw new CrewError(
          'unavailable',
          `The changes have not reached this station: ${messageOf(error)}. ${next}`,
        )
      }
      if (codeOf(error) !== 'code-incomplete') throw error
      const there = [...new Set([assignment.summoner, host])].map((station) => crew.roster.nameOf(station))
      throw new CrewError(
        'code-incomplete',
        `This station lacks the code that was changed. Run this on ${there.join(' or ')}.`,
      )
    }
    return { code, change }
  }

  /**
   * Whether there is a branch to make: one that has not been tried, or that has failed and is to be tried
   * again.
   */
  isOwed({ id, change }: Assignment): boolean {
    return (
      change !== undefined && (!this.#core.localStore.get('landing', id) || isBranchRetryDue(this.#core, id))
    )
  }

  /**
   * Makes the branch if it is owed. Rejects if the change cannot be fetched yet, or if another attempt may
   * succeed.
   */
  deliver(assignment: Assignment): Promise<void> {
    const { id } = assignment
    if (!this.isOwed(assignment)) return Promise.resolve()
    const delivery =
      this.#underWay.get(id) ?? this.#deliver(assignment).finally(() => this.#underWay.delete(id))
    this.#underWay.set(id, delivery)
    return delivery
  }

  async #deliver(assignment: Assignment): Promise<void> {
    const { crew, log, localStore, code: store } = this.#core
    try {
      const { code, change } = await this.fetch(assignment)
      // The handover record tells the host that the change has arrived, so the host need not keep it for
      // ever.
      if (assignment.host !== crew.self)
        await write(
          log,
          theStation,
          kinds.handover,
          { assignment: assignment.id },
          { once: `handover/${assignment.id}` },
        )
      const checkout = localStore.get('checkout', assignment.id)
      // No branch is due for a step of a workflow, which has one branch for the whole, nor for a persona's
      // summons that came from none of the operator's checkouts.
      if (assignment.part || (!checkout && assignment.summons.record.assignment))
        return await localStore.put('landing', assignment.id, { problem: '' })
      if (!checkout)
        throw new CrewError('no-checkout', 'this station no longer knows which repository it came from')
      const earlier = crew.assignments.followUpChain(assignment).flatMap((one) => one.change?.commit ?? [])
      await store.createBranch(checkout, code.snapshot, change, branchOf(assignment), earlier)
    } catch (error) {
      if (codeOf(error) === 'unavailable') throw error
      return storeBranchProblem(this.#core, assignment.id, error)
    }
    await localStore.put('landing', assignment.id, {})
  }
}

export interface WithBranches {
  branches: BranchDelivery
}
