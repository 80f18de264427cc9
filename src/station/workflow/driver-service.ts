import { codeOf, messageOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { isAgent } from '../../crew/assignments/assignment.ts'
import { kinds, theStation } from '../../crew/kernel/kinds.ts'
import { workflowsAffectedBy } from '../../crew/workflow/affected-by.ts'
import type { Need } from '../../crew/workflow/gate-state.ts'
import type { Workflow } from '../../crew/workflow/workflow.ts'
import { budgetGroupOf, isPlan, workflowAt } from '../../crew/workflow/workflow.ts'
import type { Run } from '../../log/archive.ts'
import type { WithBranches } from '../assignments/branch-delivery.ts'
import type { WithHostChooser } from '../assignments/host-chooser.ts'
import { endClaim } from '../claims/expiry-service.ts'
import type { Core } from '../kernel/core.ts'
import { modelBehind, notify, thisOperator, wasNotified } from '../kernel/notices.ts'
import { Chores } from '../kernel/reconciler.ts'
import { write } from '../kernel/write.ts'
import { meet } from './needs.ts'
import { noticeFor } from './notices.ts'
import { showHead } from './plan-merge.ts'
import { writeStep } from './steps.ts'

/** Moves on the tasks and plans that were made on this station. It keeps nothing, so a restart loses nothing. */
export class WorkflowDriver {
  readonly #core: Core & WithBranches & WithHostChooser
  readonly #chores: Chores
  /** Needs for code that no station within reach has. */
  readonly #unavailable = new Set<string>()
  /** Those that may have changed since they were last found to need nothing. */
  readonly #due = new Set<string>()
  readonly #approvedPlans = new Set<string>()

  constructor(core: Core & WithBranches & WithHostChooser) {
    this.#core = core
    this.#chores = new Chores(core.say, () => this.#consider())
    core.crew.on('records', (run) => this.#consider(this.#touchedBy(run)))
    const considerAll = () => this.#consider(core.crew.workflows.led.pending)
    core.crew.on('roster', considerAll)
    core.log.on('rewritten', considerAll)
    core.blobs.on('sources', () => {
      this.#unavailable.clear()
      considerAll()
    })
    considerAll()
  }

  stop(): Promise<void> {
    return this.#chores.stop()
  }

  #touchedBy({ segments }: Run): Iterable<string> {
    const bearings = new Set(segments.flatMap(({ entries }) => entries.map(workflowsAffectedBy)))
    if (bearings.has('all')) return this.#core.crew.workflows.led.pending
    return [...bearings].flatMap((bearing) => {
      if (typeof bearing === 'object') return bearing.work
      return bearing === 'approved-plans' ? [...this.#approvedPlans] : []
    })
  }

  #consider(touched: Iterable<string> = []): void {
    const { crew } = this.#core
    for (const id of touched) if (crew.workflows.led.pending.has(id)) this.#due.add(id)
    for (const id of this.#due) {
      const workflow = this.#chores.canStart(id) && workflowAt(crew, id)
      if (!workflow) continue
      if (isPlan(workflow) && workflow.state !== 'awaiting-approval') this.#approvedPlans.add(id)
      if (this.#duties(workflow).length > 0) {
        this.#chores.start(id, () => this.#core.locks.run(id, () => this.#attend(id)))
        continue
      }
      this.#due.delete(id)
      if (!['done', 'partial', 'cancelled', 'shipped', 'contested'].includes(workflow.state)) continue
      crew.workflows.led.settle(id)
      this.#approvedPlans.delete(id)
    }
  }

  async #attend(id: string): Promise<void> {
    const workflow = workflowAt(this.#core.crew, id)
    if (workflow) await Promise.all(this.#duties(workflow).map((duty) => duty()))
  }

  #duties(workflow: Workflow): (() => Promise<unknown>)[] {
    const core = this.#core
    const { crew, log } = core
    const { id } = workflow.history.entry
    const isOver = ['cancelled', 'shipped', 'contested'].includes(workflow.state)
    const releases = workflow.history.runs
      .filter(({ end, releaseAsked }) => isOver && !end && !releaseAsked)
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
    const duties: (() => Promise<unknown>)[] = [
      ...releases,
      ...unclaims,
      ...needs.filter((need) => need.do !== 'merge').map((need) => () => this.#try(workflow, need)),
      ...(merges.length > 0 ? [() => this.#merge(id, merges)] : []),
    ]
    const news = noticeFor(workflow)
    if (news && !wasNotified(core, news.cause)) {
      const to = modelBehind(crew, workflow.history.entry) ?? thisOperator(crew)
      duties.push(() => notify(core, news.cause, to, news.text, { chain: workflow.facts.chain }))
    }
    return duties
  }

  /** An agent for which the piece of work has no room waits, where any other summons would be refused. */
  #affordable(workflow: Workflow): Need[] {
    const piece = budgetGroupOf(workflow).id
    const atWork = this.#core.crew.assignments.open.filter(
      (one) => one.piece.id === piece && one.id !== piece && isAgent(one),
    )
    let room = limits.agentsAtOnce - atWork.length
    return workflow.needs.filter(
      (need) =>
        !this.#unavailable.has(keyOf(workflow, need)) &&
        (need.do !== 'summon' || need.candidates.every(({ runtime }) => runtime !== 'agent') || room-- > 0),
    )
  }

  /** One after another, each on what the last has left. */
  async #merge(id: string, merges: Need[]): Promise<void> {
    const current = () => workflowAt(this.#core.crew, id)
    for (const need of merges) {
      const plan = current()
      if (plan?.state === 'running') await this.#try(plan, need)
    }
    const plan = current()
    if (plan && isPlan(plan)) await showHead(this.#core, plan)
  }

  async #try(workflow: Workflow, need: Need): Promise<void> {
    try {
      await meet(this.#core, workflow, need)
    } catch (error) {
      if (codeOf(error) === 'unavailable') this.#unavailable.add(keyOf(workflow, need))
      else
        await writeStep(this.#core, workflow.history.entry.id, 'stuck', {
          name: isPlan(workflow) ? need.name : '',
          text: messageOf(error),
        })
    }
  }
}

const keyOf = ({ history }: Workflow, need: Need) => `${history.entry.id}/${need.do}/${need.name}`
