import { codeOf, messageOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { isAgent } from '../../crew/assignments/assignment.ts'
import { kinds, theStation } from '../../crew/kernel/kinds.ts'
import { short } from '../../crew/kernel/quoting.ts'
import { workflowsAffectedBy } from '../../crew/workflow/affected-by.ts'
import type { Snapshot } from '../../crew/workflow/authorised-steps.ts'
import type { Need } from '../../crew/workflow/gate-state.ts'
import type { Workflow } from '../../crew/workflow/workflow.ts'
import { budgetGroupOf, isOver, isPlan, workflowAt } from '../../crew/workflow/workflow.ts'
import type { Run } from '../../log/archive.ts'
import type { WithBranches } from '../assignments/branch-delivery.ts'
import { isBranchRetryDue } from '../assignments/branch-problems.ts'
import type { WithHostChooser } from '../assignments/host-chooser.ts'
import { endClaim } from '../claims/expiry-service.ts'
import type { Core } from '../kernel/core.ts'
import { authorToNotify, notify, thisOperator, wasNotified } from '../kernel/notices.ts'
import { Reconciler } from '../kernel/reconciler.ts'
import { write } from '../kernel/write.ts'
import { meet } from './needs.ts'
import { noticeFor } from './notices.ts'
import { moveBranchToHead } from './plan-merge.ts'
import { deliverBranch, writeStep } from './steps.ts'

/**
 * Advances the workflows that were made on this station. Their state is in the log, so a restart loses
 * nothing.
 */
export class WorkflowDriver {
  readonly #core: Core & WithBranches & WithHostChooser
  readonly #reconciler: Reconciler
  /** Workflows that may have changed since they were last found to need nothing. */
  readonly #due = new Set<string>()
  readonly #approvedPlans = new Set<string>()

  constructor(core: Core & WithBranches & WithHostChooser) {
    this.#core = core
    this.#reconciler = new Reconciler(core, 'drive tasks and plans', () => this.#plan())
    const { crew, log, blobs, localStore } = core
    const markAllDue = () => this.#markDue(crew.workflows.driven.pending)
    crew.on('records', (run) => this.#markDue(this.#affectedBy(run)))
    crew.on('roster', markAllDue)
    log.on('rewritten', markAllDue)
    localStore.on('put', (topic) => topic === 'applied' && this.#reconciler.wake())
    blobs.on('sources', () => {
      this.#reconciler.retryUnavailable()
      markAllDue()
    })
    markAllDue()
  }

  stop(): Promise<void> {
    return this.#reconciler.stop()
  }

  #affectedBy({ segments }: Run): Iterable<string> {
    const scopes = new Set(segments.flatMap(({ entries }) => entries.map(workflowsAffectedBy)))
    if (scopes.has('all')) return this.#core.crew.workflows.driven.pending
    return [...scopes].flatMap((scope) => {
      if (typeof scope === 'object') return scope.work
      return scope === 'approved-plans' ? [...this.#approvedPlans] : []
    })
  }

  #markDue(ids: Iterable<string>): void {
    for (const id of ids) if (this.#core.crew.workflows.driven.pending.has(id)) this.#due.add(id)
    this.#reconciler.wake()
  }

  #plan(): void {
    const { crew, locks } = this.#core
    for (const id of this.#due) {
      const workflow = !this.#reconciler.isBusy(id) && workflowAt(crew, id)
      if (!workflow) continue
      if (isPlan(workflow) && workflow.state !== 'awaiting-approval') this.#approvedPlans.add(id)
      const name = `${isPlan(workflow) ? 'plan' : 'task'} ${short(id)}`
      const hasActions = this.#actionsFor(workflow).length > 0
      const owesBranch = this.#undeliveredCode(workflow) !== undefined
      // Operations take the same lock, so each decision sees the records of the one before.
      if (hasActions)
        this.#reconciler.want({
          key: id,
          description: `advance ${name}`,
          run: () => locks.run(id, () => this.#advance(id)),
        })
      if (owesBranch)
        this.#reconciler.want({
          key: `${id}/branch`,
          description: `deliver the branch of ${name}`,
          run: () => locks.run(id, () => this.#retryBranch(id)),
        })
      if (hasActions || owesBranch) continue
      this.#due.delete(id)
      if (!isOver(workflow) && workflow.state !== 'done' && workflow.state !== 'partial') continue
      crew.workflows.driven.settle(id)
      this.#approvedPlans.delete(id)
    }
  }

  /** The code that a workflow's branch should be at, if its delivery failed and is worth a retry. */
  #undeliveredCode(workflow: Workflow): Snapshot | undefined {
    if (!isBranchRetryDue(this.#core, workflow.history.entry.id)) return undefined
    if (isPlan(workflow)) return workflow.head
    return isOver(workflow) ? undefined : workflow.final?.snapshot
  }

  async #retryBranch(id: string): Promise<void> {
    const workflow = workflowAt(this.#core.crew, id)
    const snapshot = workflow && this.#undeliveredCode(workflow)
    if (workflow && snapshot) await deliverBranch(this.#core, workflow.history, snapshot)
  }

  async #advance(id: string): Promise<void> {
    const workflow = workflowAt(this.#core.crew, id)
    if (workflow) await Promise.all(this.#actionsFor(workflow).map((action) => action()))
  }

  #actionsFor(workflow: Workflow): (() => Promise<unknown>)[] {
    const core = this.#core
    const { crew, log } = core
    const { id } = workflow.history.entry
    const hasEnded = isOver(workflow)
    const releases = workflow.history.runs
      .filter(({ end, releaseAsked }) => hasEnded && !end && !releaseAsked)
      .map((run) => () => write(log, theStation, kinds.release, { assignment: run.id, abrupt: true }))
    const isAtWork = (name: string) =>
      isPlan(workflow) &&
      workflow.units.some(
        (one) => one.unit.name === name && (one.state === 'running' || (one.state === 'waiting' && one.run)),
      )
    const unclaims = crew.claims.resolved.held
      .filter(
        ({ entry, facts: { part } }) =>
          entry.station === crew.self && part?.work === id && !isAtWork(part.name),
      )
      .map((claim) => () => endClaim(core, claim))

    const needs = this.#affordable(workflow)
    const merges = needs.filter((need) => need.do === 'merge')
    const actions: (() => Promise<unknown>)[] = [
      ...releases,
      ...unclaims,
      ...needs.filter((need) => need.do !== 'merge').map((need) => () => this.#try(workflow, need)),
      ...(merges.length > 0 ? [() => this.#merge(id, merges)] : []),
    ]
    const notice = noticeFor(workflow)
    if (notice && !wasNotified(core, notice.cause)) {
      const to = authorToNotify(crew, workflow.history.entry) ?? thisOperator(crew)
      actions.push(() => notify(core, notice.cause, to, notice.text, { chain: workflow.facts.chain }))
    }
    return actions
  }

  /**
   * The needs that can be met now. When the budget group has no room for another agent, a workflow's summons
   * waits here, whereas any other summons would be refused.
   */
  #affordable(workflow: Workflow): Need[] {
    const budgetGroupId = budgetGroupOf(workflow).id
    const atWork = this.#core.crew.assignments.open.filter(
      (one) => one.piece.id === budgetGroupId && one.id !== budgetGroupId && isAgent(one),
    )
    let room = limits.agentsAtOnce - atWork.length
    return workflow.needs.filter(
      (need) =>
        !this.#reconciler.isBusy(keyOf(workflow, need)) &&
        (need.do !== 'summon' || need.candidates.every(({ runtime }) => runtime !== 'agent') || room-- > 0),
    )
  }

  /**
   * Merges units one at a time, each onto the result of the merge before, and then moves the plan's branch.
   */
  async #merge(id: string, merges: Need[]): Promise<void> {
    const current = () => workflowAt(this.#core.crew, id)
    for (const need of merges) {
      const plan = current()
      if (plan?.state === 'running') await this.#try(plan, need)
    }
    const plan = current()
    if (plan && isPlan(plan)) await moveBranchToHead(this.#core, plan)
  }

  async #try(workflow: Workflow, need: Need): Promise<void> {
    try {
      await meet(this.#core, workflow, need)
    } catch (error) {
      if (codeOf(error) === 'unavailable') this.#reconciler.noteUnavailable(keyOf(workflow, need))
      else
        await writeStep(this.#core, workflow.history.entry.id, 'stuck', {
          name: isPlan(workflow) ? need.name : '',
          text: messageOf(error),
        })
    }
  }
}

const keyOf = ({ history }: Workflow, need: Need) => `${history.entry.id}/${need.do}/${need.name}`
