import { limits } from '../../base/limits.ts'
import type { Assignment } from '../assignments/assignment.ts'
import { isManifest } from '../claims/paths.ts'
import { isJudge, leadRole } from '../kernel/names.ts'
import { covers, ownersOf } from '../personas/ownership.ts'
import type { Persona } from '../personas/personas.ts'
import { isAfter, type Snapshot, type Story } from './authorised-steps.ts'
import { attempt, blocked, namePaths, onIt, type Standing, waiting, whoRan, working } from './gate-state.ts'
import type { Unit } from './plan-file.ts'
import type { Staff } from './staffing.ts'

export interface UnitProgress {
  /** Its latest try. */
  run: Assignment | undefined
  /** What that changed. */
  files: string[]
  conflicts: string[]
  /** Undefined once it is done. `blocked` means that it has failed. */
  standing: Standing | undefined
  /** Why the try before the coming one was not good enough. */
  setback?: string
}

export interface Setting {
  story: Story
  staff: Staff
  /** The integration branch as it stands. */
  head: Snapshot | undefined
}

/** Nothing that would change files goes to a lead. */
export function doersOf(staff: Staff, { persona, role, owner, files }: Unit): Persona[] {
  const inRole = role ? staff.inRole(role) : staff.all
  let chosen = role ? inRole : staff.implementers(files)
  if (owner) chosen = ownersOf(inRole, owner, owner)
  if (persona) chosen = staff.named(persona)
  return chosen.filter((one) => one.role !== leadRole || files.length === 0)
}

/** How far a unit whose dependencies are done has got. */
export function progressOf(setting: Setting, unit: Unit): UnitProgress {
  const { story, staff, head } = setting
  const { name } = unit
  const runs = story.runsOf('unit', name)
  const run = runs.at(-1)
  const about = (act: 'collect' | 'conflict' | 'merge') =>
    story.all(act, name).find(({ facts }) => facts.subject === run?.id)
  const files = about('collect')?.facts.items ?? []
  const known = { run, files, conflicts: about('conflict')?.facts.items ?? [] }
  if (about('merge')) return { ...known, standing: undefined }

  const persona = story
    .all('retry', name)
    .flatMap(({ facts }) => facts.items)
    .at(-1)
  const candidates = doersOf(staff, persona ? { ...unit, persona } : unit)
  const start = (code: Snapshot | Assignment | undefined) =>
    attempt(
      story,
      undefined,
      { step: 'unit', name, candidates, code },
      blocked('No persona fits it. Add one, or reassign it.'),
    )
  const trouble = story.trouble(name)
  if (trouble) return { ...known, standing: blocked(trouble) }
  if (!run) return { ...known, standing: start(head) }
  if (!run.end) return { ...known, standing: onIt(story, run) }

  const strays = files.filter((path) => !covers(unit.files, path))
  const mayAsk = unit.files.length > 0
  const wayward = strays.filter((path) => !(mayAsk && isManifest(path)))
  const retry = story.last('retry', name)?.entry
  if (wayward.length > 0) {
    const setback = `It changed files that are not its own: ${namePaths(wayward)}.`
    const isReopened = runs.filter(({ summons }) => isAfter(summons, retry)).length < limits.rounds
    return { ...known, setback, standing: isReopened ? start(run) : blocked(setback) }
  }

  // A reopened unit starts from its own last result.
  const mayDiffer = run.change || run.code?.snapshot.commit !== run.code?.snapshot.base
  let standing: Standing
  if (story.isSpoilt(run, name)) standing = blocked('Its result could not be used.')
  else if (run.phase !== 'done') standing = blocked(`${whoRan(story, run)} ended as ${run.phase}.`)
  else if (run.verdict === 'REJECT') standing = blocked(`${whoRan(story, run)} gave a REJECT.`)
  else if (mayDiffer && !about('collect'))
    standing = working('Its change is being fetched.', { do: 'collect', name, run })
  else if (known.conflicts.length > 0)
    standing = blocked(`It conflicts with finished units in ${namePaths(known.conflicts)}.`)
  else
    standing =
      consent(setting, unit, run, strays) ??
      verification(setting, unit, run) ??
      working('It is being merged.', { do: 'merge', name, run })

  // A retry is accepted only for a unit that has failed, so one since this try asks for another.
  const isRetried = standing.state === 'blocked' && story.isRetriedSince(run.end, name)
  return isRetried ? { ...known, setback: standing.why, standing: start(head) } : { ...known, standing }
}

/** A manifest that a unit does not list is its owner's to allow, or a person's. */
function consent(setting: Setting, unit: Unit, run: Assignment, manifests: string[]): Standing | undefined {
  if (manifests.length === 0) return undefined
  const able = setting.staff.all.filter(
    ({ name, role, runtime }) => name !== run.persona && (runtime === 'agent' || isJudge(role)),
  )
  const owners = able.filter((one) => manifests.every((path) => ownersOf(able, '', path).includes(one)))
  return opinion(setting, 'consent', unit, run, owners, `It needs to change ${namePaths(manifests)}.`)
}

function verification(setting: Setting, unit: Unit, run: Assignment): Standing | undefined {
  if (!unit.check && !unit.success) return undefined
  const { staff } = setting
  const judges = unit.check ? staff.named(unit.check) : staff.inRole('reviewer')
  const others = judges.filter(({ name, role }) => name !== run.persona && isJudge(role))
  return opinion(setting, 'verify', unit, run, others, 'Its success criteria have to be checked.')
}

/** Undefined once one of these personas, or a person, has passed what an assignment left. */
function opinion(
  { story }: Setting,
  step: 'consent' | 'verify',
  { name }: Unit,
  run: Assignment,
  candidates: Persona[],
  question: string,
): Standing | undefined {
  const answer = story
    .all('approve', name)
    .findLast(({ facts }) => facts.subject === run.id && facts.items[0] === step)
  if (answer) return answer.facts.items[1] === 'no' ? blocked(`${question} A person said no.`) : undefined
  const asked = story.runsOf(step, name).findLast(({ summons }) => isAfter(summons, run.summons))
  if (asked?.verdict === 'PASS' && !asked.change) return undefined
  if (asked?.verdict)
    return blocked(
      `${question} ${whoRan(story, asked)} ${asked.verdict === 'PASS' ? 'changed files as it checked' : 'gave a REJECT'}.`,
    )
  const byHand = waiting(`${question} No persona can judge that, so a person must.`, {
    entry: run.summons,
    name,
    subject: run.id,
    items: [step],
  })
  return attempt(story, asked, { step, name, candidates, code: run }, byHand, name)
}
