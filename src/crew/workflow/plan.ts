import { limits } from '../../base/limits.ts'
import type { Assignment } from '../assignments/assignment.ts'
import { type Claim, holderKey, rivalAmong } from '../claims/view.ts'
import type { Crew } from '../kernel/crew.ts'
import { type FactsOf, type kinds, type TypedEntry, theStation } from '../kernel/kinds.ts'
import { short } from '../kernel/quoting.ts'
import { leadRole } from '../personas/leads.ts'
import { isAfter, isPerson, type Snapshot, type Step, WorkflowHistory } from './authorised-steps.ts'
import type { Asking, Need } from './gate-state.ts'
import { type PlanFile, planShape, type Unit, wavesOf } from './plan-file.ts'
import { Staff } from './staffing.ts'
import { progressOf, type UnitProgress } from './unit.ts'

export type PlanFacts = FactsOf<typeof kinds.plan>

export interface UnitState extends Omit<UnitProgress, 'gate'> {
  unit: Unit
  wave: number
  state: 'pending' | 'running' | 'waiting' | 'done' | 'failed' | 'blocked' | 'cancelled'
  why: string
  needs: Need[]
  asks?: Asking | undefined
}

export interface Plan {
  history: WorkflowHistory
  facts: PlanFacts
  file: PlanFile
  state: 'awaiting-approval' | 'running' | 'waiting' | 'done' | 'partial' | 'cancelled'
  units: UnitState[]
  head: Snapshot | undefined
  /** The closing report, unless something has been retried since. */
  report: Step | undefined
  /** The assignment of the lead that was summoned to add a synthesis to the closing report. */
  synthesis: Assignment | undefined
  needs: Need[]
}

export function describeHolder(crew: Crew, { entry, facts: { part } }: Claim): string {
  return part
    ? `unit ${part.name} of plan ${short(part.work)} on ${crew.roster.nameOf(entry.station)}`
    : crew.roster.authorOf(entry)
}

const files = new WeakMap<object, PlanFile>()

function fileIn({ entry }: TypedEntry<PlanFacts>): PlanFile {
  try {
    const file = (entry.text && files.get(entry)) || planShape.parse(JSON.parse(entry.text))
    files.set(entry, file)
    return file
  } catch {
    // The text was erased, or written by a faulty station.
    return { title: '', goal: '', units: [] }
  }
}

/** Computes a plan from its records. As with a task, no other state is stored. */
export function planFrom(crew: Crew, record: TypedEntry<PlanFacts>): Plan {
  const { entry, facts } = record
  const history = new WorkflowHistory(crew, entry)
  const file = fileIn(record)
  const staff = new Staff(crew, entry.station, facts.project?.id)
  const head = history.all('merge').findLast((step) => step.facts.snapshot)?.facts.snapshot ?? facts.start
  const isApproved = history.all('approve', '').length > 0
  const isCancelled = history.last('cancel') !== undefined || file.units.length === 0

  const byName = new Map<string, UnitState>()
  for (const [index, wave] of wavesOf(file.units).entries()) {
    for (const unit of wave) {
      const unmet = unit.dependencies
        .flatMap((name) => byName.get(name) ?? [])
        .filter(({ state }) => state !== 'done')
      const state =
        unmet.length > 0 || !isApproved ? behind(unmet) : ready(progressOf({ history, staff, head }, unit))
      byName.set(unit.name, { unit, wave: index + 1, ...state })
    }
  }
  const units = [...byName.values()]
  holdBack(history, facts, units)
  for (const one of units)
    if (isCancelled && !['done', 'failed'].includes(one.state))
      Object.assign(one, { state: 'cancelled', why: '', needs: [], asks: undefined })

  const report = history
    .all('report')
    .findLast((step) =>
      history.steps.every(
        (other) =>
          !['retry', 'merge', 'cancel'].includes(other.facts.act) || isAfter(step.entry, other.entry),
      ),
    )
  const synthesis =
    report && history.runsOf('synthesis').find(({ summons }) => isAfter(summons, report.entry))
  const plan = { history, facts, file, units, head, report, synthesis }
  const has = (state: UnitState['state']) => units.some((one) => one.state === state)
  if (isCancelled)
    return {
      ...plan,
      state: 'cancelled',
      needs: isApproved && !report && !history.whyStuck() ? [{ do: 'report', name: '' }] : [],
    }
  if (!isApproved) return { ...plan, state: 'awaiting-approval', needs: [] }
  if (has('running')) return { ...plan, state: 'running', needs: units.flatMap(({ needs }) => needs) }
  if (has('waiting')) return { ...plan, state: 'waiting', needs: [] }

  // Only a person's plan summons a lead for the synthesis. A lead that made a plan is told to add it itself.
  const leads = isPerson(entry) && !synthesis && units.length > 1 ? staff.inRole(leadRole) : []
  const needs: Need[] = []
  if (!report) needs.push({ do: 'report', name: '' })
  else if (leads.length > 0)
    needs.push({ do: 'summon', step: 'synthesis', name: '', candidates: leads, code: head })
  if (!history.whyStuck() && (needs.length > 0 || (synthesis && !synthesis.end)))
    return { ...plan, state: 'running', needs }
  return { ...plan, state: has('failed') ? 'partial' : 'done', needs: [] }
}

type Position = Omit<UnitState, 'unit' | 'wave'>

function behind(unmet: UnitState[]): Position {
  const failed = unmet.filter(({ state }) => state === 'failed' || state === 'blocked')
  const names = (failed.length > 0 ? failed : unmet).map(({ unit }) => unit.name).join(', ')
  return {
    run: undefined,
    files: [],
    conflicts: [],
    needs: [],
    state: failed.length > 0 ? 'blocked' : 'pending',
    why: names && `It needs ${names}.`,
  }
}

function ready({ gate, ...progress }: UnitProgress): Position {
  if (!gate) return { ...progress, state: 'done', why: '', needs: [] }
  const state = ({ working: 'running', waiting: 'waiting', blocked: 'failed' } as const)[gate.state]
  return { ...progress, ...gate, state }
}

export const isStarting = ({ needs: [need] }: UnitState): boolean =>
  need?.do === 'summon' && need.step === 'unit'

/** Keeps back the units whose files are claimed, and those beyond the number that may run at once. */
function holdBack({ crew, entry }: WorkflowHistory, { project }: PlanFacts, units: UnitState[]): void {
  const holder = holderKey(entry.station, theStation, entry.id)
  let free = limits.agentsAtOnce - units.filter((one) => one.state === 'running' && !isStarting(one)).length
  for (const one of units.filter(isStarting)) {
    const rival = project && rivalAmong(crew.claims.resolved.held, holder, project.id, one.unit.files)
    if (rival)
      Object.assign(one, {
        state: 'waiting',
        needs: [],
        why: `Its files are claimed by ${describeHolder(crew, rival)}.`,
      })
    else if (free-- <= 0)
      Object.assign(one, { state: 'pending', needs: [], why: `${limits.agentsAtOnce} units are running.` })
  }
}
