import { CrewError } from '../../base/errors.ts'
import { globList } from '../../crew/claims/paths.ts'
import type { Actor } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { short } from '../../crew/kernel/quoting.ts'
import { startedAsLead } from '../../crew/personas/leads.ts'
import { isDesignFixed, isSound } from '../../crew/workflow/evidence.ts'
import type { Task } from '../../crew/workflow/task.ts'
import { findTarget, forkOf } from '../../host/code/index.ts'
import type { WithBranches } from '../assignments/branch-delivery.ts'
import { codeToSend } from '../assignments/snapshots.ts'
import type { Core } from '../kernel/core.ts'
import { assignmentNamed } from '../kernel/find-assignment.ts'
import { text } from '../kernel/inputs.ts'
import type { Caller } from '../kernel/operation.ts'
import type { WithRuns } from '../kernel/runs.ts'
import { findReport } from '../reports/find.ts'
import { requireRight, takeStep } from './change.ts'
import { gateClosed, homeCheckout } from './task-change.ts'
import { addVersion } from './task-versions.ts'

// Takes evidence for a task's gates from a caller: a research report, a design or a change.

/** Throws if the task has not reached this gate. Evidence is accepted only for a closed or passed gate. */
export function requireReached(task: Task, gate: string): void {
  if (task.gates.find(({ name }) => name === gate)?.state === 'pending') throw gateClosed(task)
}

export function requireNoImplementer({ history }: Task): void {
  const busy = history.runsOf('implement').find(({ end }) => !end)
  if (busy)
    throw new CrewError(
      'not-ended',
      `${busy.persona} is implementing it. Send it a message, wait, or release ${short(busy.id)}.`,
    )
}

/** Whether a glob is so wide that it could match a file in any folder. */
const isSweeping = (glob: string) => /^\.\/?$|^[^/]*[*?{[(]/.test(glob) && !/^[^/]*\.\w+$/.test(glob)

export async function soundReport(core: Core, task: Task, typed: string): Promise<string> {
  const { id } = await findReport(core, typed)
  if (isSound(task.history, id)) return id
  throw new CrewError('gate-closed', `Report ${short(id)} is unfinished, empty or rejected.`)
}

export const designFields = {
  /** Paths or globs from the top of the project. */
  files: globList.min(1, 'name at least one file'),
  leavesAlone: text,
}

export async function addDesign(
  core: Core,
  task: Task,
  actor: Actor,
  design: { files: string[]; leavesAlone?: string | undefined; report?: string | undefined },
) {
  const { history } = task
  requireRight(core, history, 'design', actor)
  requireReached(task, 'design')
  if (!design.leavesAlone) throw new CrewError('usage', 'A design also says what it leaves alone.')
  if (actor.name !== operator && isDesignFixed(history))
    throw new CrewError('forbidden', 'Work on the design has begun, so only a person can change it.')
  if (actor.name !== operator && design.files.some(isSweeping))
    throw new CrewError('usage', 'Name the files or folders, not the whole project.')
  const subject = design.report ? await soundReport(core, task, design.report) : ''
  await takeStep(core, history, 'design', actor, { subject, items: design.files, text: design.leavesAlone })
}

export async function addChange(
  core: Core & WithBranches & WithRuns,
  task: Task,
  ref: string,
  caller: Caller,
): Promise<void> {
  const { crew } = core
  if (caller.actor.name !== operator)
    throw new CrewError('forbidden', 'Only a person can hand in a change. A lead has one made.')
  requireReached(task, 'implement')
  requireNoImplementer(task)
  const checkout = homeCheckout(core, task)
  const source = await assignmentNamed(core, ref)
  if (source && crew.assignments.followUpChain(source).some((one) => one.change && startedAsLead(one)))
    throw new CrewError('cannot-implement', "That is a lead's work, and a lead cannot implement.")
  const taken = await codeToSend(core, checkout, { ref }, caller)
  const { tip } = await findTarget(checkout, task.facts.target)
  const parent =
    taken?.project.id === checkout.project.id &&
    (await forkOf(checkout, tip, source ? taken.snapshot.base : taken.snapshot.commit))
  if (!taken || !parent)
    throw new CrewError('no-code', `That code shares no history with ${task.facts.target}.`)
  await core.code.snapshot(checkout, { ref: parent, base: parent })
  const author = source
    ? crew.roster.address(source.persona, source.host)
    : crew.roster.address(operator, crew.self)
  await addVersion(core, task, { tree: taken.snapshot.tree, parent, author, source: source?.id ?? '' })
}
