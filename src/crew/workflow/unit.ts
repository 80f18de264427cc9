import { limits } from '../../base/limits.ts'
import type { Assignment } from '../assignments/assignment.ts'
import { isManifest } from '../claims/paths.ts'
import { isJudge } from '../kernel/names.ts'
import { hasLeadRole } from '../personas/leads.ts'
import { covers, ownersOf } from '../personas/ownership.ts'
import type { Persona } from '../personas/personas.ts'
import { isAfter, type Snapshot, type WorkflowHistory } from './authorised-steps.ts'
import { attempt, blocked, type GateState, namePaths, onIt, waiting, whoRan, working } from './gate-state.ts'
import type { Unit } from './plan-file.ts'
import type { Staff } from './staffing.ts'

export interface UnitProgress {
  /** The latest assignment that was summoned for the unit. */
  run: Assignment | undefined
  /** The files that `run` changed. */
  files: string[]
  conflicts: string[]
  /** Undefined once it is done. `blocked` means that it has failed. */
  gate: GateState | undefined
  /** Why the last attempt was not good enough, for the briefing of the next. */
  lastFailure?: string
}

export interface UnitContext {
  history: WorkflowHistory
  staff: Staff
  /** The integration branch as it stands. */
  head: Snapshot | undefined
}

/** The personas that could do a unit. A lead is never given a unit that changes files. */
export function doersOf(staff: Staff, { persona, role, owner, files }: Unit): Persona[] {
  const inRole = role ? staff.inRole(role) : staff.all
  let chosen = role ? inRole : staff.implementers(files)
  if (owner) chosen = ownersOf(inRole, owner, owner)
  if (persona) chosen = staff.named(persona)
  return chosen.filter((one) => !hasLeadRole(one) || files.length === 0)
}

/** How far a unit whose dependencies are done has got. */
export function progressOf(context: UnitContext, unit: Unit): UnitProgress {
  const { history, staff, head } = context
  const { name } = unit
  const runs = history.runsOf('unit', name)
  const run = runs.at(-1)
  const about = (act: 'collect' | 'conflict' | 'merge') =>
    history.all(act, name).find(({ facts }) => facts.subject === run?.id)
  const files = about('collect')?.facts.items ?? []
  const known = { run, files, conflicts: about('conflict')?.facts.items ?? [] }
  if (about('merge')) return { ...known, gate: undefined }

  const persona = history
    .all('retry', name)
    .flatMap(({ facts }) => facts.items)
    .at(-1)
  const candidates = doersOf(staff, persona ? { ...unit, persona } : unit)
  const start = (code: Snapshot | Assignment | undefined) =>
    attempt(
      history,
      undefined,
      { step: 'unit', name, candidates, code },
      blocked('No persona fits it. Add one, or reassign it.'),
    )
  const trouble = history.whyStuck(name)
  if (trouble) return { ...known, gate: blocked(trouble) }
  if (!run) return { ...known, gate: start(head) }
  if (!run.end) return { ...known, gate: onIt(history, run) }

  const strays = files.filter((path) => !covers(unit.files, path))
  const mayAsk = unit.files.length > 0
  const forbidden = strays.filter((path) => !(mayAsk && isManifest(path)))
  const retry = history.last('retry', name)?.entry
  if (forbidden.length > 0) {
    const lastFailure = `It changed files that are not its own: ${namePaths(forbidden)}.`
    const isReopened = runs.filter(({ summons }) => isAfter(summons, retry)).length < limits.rounds
    return { ...known, lastFailure, gate: isReopened ? start(run) : blocked(lastFailure) }
  }

  // A reopened unit starts from its own last result, so it can have a change even if this attempt made none.
  const mayDiffer = run.change || run.code?.snapshot.commit !== run.code?.snapshot.base
  let gate: GateState
  if (history.isUnusable(run, name)) gate = blocked('Its result could not be used.')
  else if (run.phase !== 'done') gate = blocked(`${whoRan(history, run)} ended as ${run.phase}.`)
  else if (run.verdict === 'REJECT') gate = blocked(`${whoRan(history, run)} gave a REJECT.`)
  else if (mayDiffer && !about('collect'))
    gate = working('Its change is being fetched.', { do: 'collect', name, run })
  else if (known.conflicts.length > 0)
    gate = blocked(`It conflicts with finished units in ${namePaths(known.conflicts)}.`)
  else
    gate =
      consent(context, unit, run, strays) ??
      verification(context, unit, run) ??
      working('It is being merged.', { do: 'merge', name, run })

  // A retry is accepted only for a failed unit, so any retry since this attempt ended asks for a new attempt.
  const isRetried = gate.state === 'blocked' && history.isRetriedSince(run.end, name)
  return isRetried ? { ...known, lastFailure: gate.why, gate: start(head) } : { ...known, gate }
}

/**
 * A change to a manifest that the unit does not list needs the consent of the manifest's owner, or of a
 * person.
 */
function consent(
  context: UnitContext,
  unit: Unit,
  run: Assignment,
  manifests: string[],
): GateState | undefined {
  if (manifests.length === 0) return undefined
  const able = context.staff.all.filter(
    ({ name, role, runtime }) => name !== run.persona && (runtime === 'agent' || isJudge(role)),
  )
  const owners = able.filter((one) => manifests.every((path) => ownersOf(able, '', path).includes(one)))
  return opinion(context, 'consent', unit, run, owners, `It needs to change ${namePaths(manifests)}.`)
}

function verification(context: UnitContext, unit: Unit, run: Assignment): GateState | undefined {
  if (!unit.check && !unit.success) return undefined
  const { staff } = context
  const judges = unit.check ? staff.named(unit.check) : staff.inRole('reviewer')
  const others = judges.filter(({ name, role }) => name !== run.persona && isJudge(role))
  return opinion(context, 'verify', unit, run, others, 'Its success criteria have to be checked.')
}

/**
 * Asks one of `candidates`, or else a person, to judge an assignment's result. Undefined once it has passed.
 */
function opinion(
  { history }: UnitContext,
  step: 'consent' | 'verify',
  { name }: Unit,
  run: Assignment,
  candidates: Persona[],
  question: string,
): GateState | undefined {
  const answer = history
    .all('approve', name)
    .findLast(({ facts }) => facts.subject === run.id && facts.items[0] === step)
  if (answer) return answer.facts.items[1] === 'no' ? blocked(`${question} A person said no.`) : undefined
  const asked = history.runsOf(step, name).findLast(({ summons }) => isAfter(summons, run.summons))
  if (asked?.verdict === 'PASS' && !asked.change) return undefined
  if (asked?.verdict)
    return blocked(
      `${question} ${whoRan(history, asked)} ${asked.verdict === 'PASS' ? 'changed files as it checked' : 'gave a REJECT'}.`,
    )
  const byHand = waiting(`${question} No persona can judge that, so a person must.`, {
    entry: run.summons,
    name,
    subject: run.id,
    items: [step],
  })
  return attempt(history, asked, { step, name, candidates, code: run }, byHand, name)
}
