import pLimit from 'p-limit'
import { codeOf, messageOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { isAgent } from '../../crew/assignments/assignment.ts'
import type { Crew } from '../../crew/kernel/crew.ts'
import { kinds, theStation } from '../../crew/kernel/kinds.ts'
import { bearingOf } from '../../crew/workflow/affected-by.ts'
import type { Need } from '../../crew/workflow/gate-state.ts'
import { planFrom } from '../../crew/workflow/plan.ts'
import { taskFrom } from '../../crew/workflow/task.ts'
import type { Run } from '../../log/archive.ts'
import { modelBehind, notify, thisOperator, wasNotified } from '../kernel/notices.ts'
import { Chores } from '../kernel/reconciler.ts'
import { isPlan, meet, pieceOf, type Work } from './needs.ts'
import { newsOf } from './notices.ts'
import { showHead } from './plan-merge.ts'
import { type Leading, writeStep } from './steps.ts'

export function workAt(crew: Crew, id: string): Work | undefined {
  const entries = [crew.archive.entry(id) ?? []].flat()
  const [[task], [plan]] = [kinds.task.among(entries), kinds.plan.among(entries)]
  return task ? taskFrom(crew, task) : plan && planFrom(crew, plan)
}

/** Whatever is decided from a task's or a plan's records is written before the next look at them. */
const turns = new Map<string, ReturnType<typeof pLimit>>()

export function inTurnOn<T>(work: string, act: () => Promise<T>): Promise<T> {
  const turn = turns.get(work) ?? pLimit(1)
  turns.set(work, turn)
  return turn(act)
}

/** Moves on the tasks and plans that were made on this station. It keeps nothing, so a restart loses nothing. */
export class Foreman {
  readonly #parts: Leading
  readonly #chores: Chores
  /** Needs for code that no station within reach has. */
  readonly #unavailable = new Set<string>()
  /** Those that may have changed since they were last found to need nothing. */
  readonly #due = new Set<string>()
  readonly #approvedPlans = new Set<string>()

  constructor(parts: Leading) {
    this.#parts = parts
    this.#chores = new Chores(parts.say, () => this.#consider())
    parts.crew.on('work', (run) => this.#consider(this.#touchedBy(run)))
    const considerAll = () => this.#consider(parts.crew.works.led.pending)
    parts.crew.on('roster', considerAll)
    parts.log.on('rewritten', considerAll)
    parts.blobs.on('sources', () => {
      this.#unavailable.clear()
      considerAll()
    })
    considerAll()
  }

  stop(): Promise<void> {
    return this.#chores.stop()
  }

  #touchedBy({ segments }: Run): Iterable<string> {
    const bearings = new Set(segments.flatMap(({ entries }) => entries.map(bearingOf)))
    if (bearings.has('all')) return this.#parts.crew.works.led.pending
    return [...bearings].flatMap((bearing) => {
      if (typeof bearing === 'object') return bearing.work
      return bearing === 'approved-plans' ? [...this.#approvedPlans] : []
    })
  }

  #consider(touched: Iterable<string> = []): void {
    const { crew } = this.#parts
    for (const id of touched) if (crew.works.led.pending.has(id)) this.#due.add(id)
    for (const id of this.#due) {
      const work = this.#chores.canStart(id) && workAt(crew, id)
      if (!work) continue
      if (isPlan(work) && work.state !== 'awaiting-approval') this.#approvedPlans.add(id)
      if (this.#duties(work).length > 0) {
        this.#chores.start(id, () => inTurnOn(id, () => this.#attend(id)))
        continue
      }
      this.#due.delete(id)
      if (!['done', 'partial', 'cancelled', 'shipped', 'contested'].includes(work.state)) continue
      crew.works.led.settle(id)
      this.#approvedPlans.delete(id)
    }
  }

  async #attend(id: string): Promise<void> {
    const work = workAt(this.#parts.crew, id)
    if (work) await Promise.all(this.#duties(work).map((duty) => duty()))
  }

  #duties(work: Work): (() => Promise<unknown>)[] {
    const parts = this.#parts
    const { crew, log } = parts
    const { id } = work.story.entry
    const isOver = ['cancelled', 'shipped', 'contested'].includes(work.state)
    const releases = work.story.runs
      .filter(({ end, releaseAsked }) => isOver && !end && !releaseAsked)
      .map((run) => kinds.release.draft({ assignment: run.id, abrupt: true }, '', theStation))
    const isAtWork = (name: string) =>
      isPlan(work) &&
      work.units.some(
        (one) => one.unit.name === name && (one.state === 'running' || (one.state === 'waiting' && one.run)),
      )
    const unclaims = crew.claims.resolved.held
      .filter(
        ({ entry, facts: { part } }) =>
          entry.station === crew.self && part?.work === id && !isAtWork(part.name),
      )
      .map(({ entry }) => kinds.unclaim.draft({ claim: entry.id }, '', theStation))

    const needs = this.#affordable(work)
    const merges = needs.filter((need) => need.do === 'merge')
    const duties: (() => Promise<unknown>)[] = [
      ...[...releases, ...unclaims].map((draft) => () => log.append(draft)),
      ...needs.filter((need) => need.do !== 'merge').map((need) => () => this.#try(work, need)),
      ...(merges.length > 0 ? [() => this.#merge(id, merges)] : []),
    ]
    const news = newsOf(work)
    if (news && !wasNotified(parts, news.cause)) {
      const to = modelBehind(crew, work.story.entry) ?? thisOperator(crew)
      duties.push(() => notify(parts, news.cause, to, news.text, { chain: work.facts.chain }))
    }
    return duties
  }

  /** An agent for which the piece of work has no room waits, where any other summons would be refused. */
  #affordable(work: Work): Need[] {
    const piece = pieceOf(work).id
    const atWork = this.#parts.crew.assignments.open.filter(
      (one) => one.piece.id === piece && one.id !== piece && isAgent(one),
    )
    let room = limits.agentsAtOnce - atWork.length
    return work.needs.filter(
      (need) =>
        !this.#unavailable.has(keyOf(work, need)) &&
        (need.do !== 'summon' || need.candidates.every(({ runtime }) => runtime !== 'agent') || room-- > 0),
    )
  }

  /** One after another, each on what the last has left. */
  async #merge(id: string, merges: Need[]): Promise<void> {
    const current = () => workAt(this.#parts.crew, id)
    for (const need of merges) {
      const plan = current()
      if (plan?.state === 'running') await this.#try(plan, need)
    }
    const plan = current()
    if (plan && isPlan(plan)) await showHead(this.#parts, plan)
  }

  async #try(work: Work, need: Need): Promise<void> {
    try {
      await meet(this.#parts, work, need)
    } catch (error) {
      if (codeOf(error) === 'unavailable') this.#unavailable.add(keyOf(work, need))
      else
        await writeStep(this.#parts, work.story.entry.id, 'stuck', {
          name: isPlan(work) ? need.name : '',
          text: messageOf(error),
        })
    }
  }
}

const keyOf = ({ story }: Work, need: Need) => `${story.entry.id}/${need.do}/${need.name}`
