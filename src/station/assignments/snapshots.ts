import { CrewError } from '../../base/errors.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { short } from '../../crew/kernel/quoting.ts'
import type { Checkout, Project, Snapshot } from '../../host/code/index.ts'
import type { Core } from '../kernel/core.ts'
import { assignmentNamed } from '../kernel/find-assignment.ts'
import type { Caller } from '../kernel/operation.ts'
import type { WithRuns } from '../kernel/runs.ts'
import type { WithBranches } from './branch-delivery.ts'

export interface TakenCode {
  project: Project
  snapshot: Snapshot
  /** Untracked files that were left out of the snapshot because they look like secrets. */
  heldBack: string[]
}

export function requireEnded(assignment: Assignment): Assignment {
  if (assignment.end) return assignment
  const id = short(assignment.id)
  throw new CrewError('not-ended', `Assignment ${id} has not ended; see \`crewmesh wait ${id}\`.`)
}

/**
 * The code as an assignment left it. It keeps the assignment's `base`, so diffs start from the same commit.
 */
export async function codeLeftBy(core: Core & WithBranches, assignment: Assignment): Promise<TakenCode> {
  const { id, code } = requireEnded(assignment)
  if (!code) throw new CrewError('no-code', `Assignment ${short(id)} had no code.`)
  const { commit, tree } = assignment.change ? (await core.branches.fetch(assignment)).change : code.snapshot
  return { project: code.project, snapshot: { commit, tree, base: code.snapshot.base }, heldBack: [] }
}

/**
 * Snapshots the caller's worktree as it stands. The station makes the commit itself, so that nothing in the
 * worktree's own git folder has to be trusted.
 */
export async function worktreeOf(
  core: Core & WithRuns,
  { actor }: Caller,
): Promise<(TakenCode & { changed: boolean }) | undefined> {
  const code = core.crew.assignments.get(actor.assignment)?.code
  if (!code) return undefined
  const change = await core.runs.runOf(actor.assignment)?.change()
  const { commit, tree } = change ?? code.snapshot
  return {
    project: code.project,
    snapshot: { commit, tree, base: code.snapshot.base },
    heldBack: [],
    changed: change !== undefined,
  }
}

export async function codeToSend(
  core: Core & WithBranches & WithRuns,
  checkout: Checkout | undefined,
  options: { ref?: string | undefined; base?: string | undefined },
  caller: Caller,
): Promise<TakenCode | undefined> {
  const [source, baseSource] = await Promise.all([
    assignmentNamed(core, options.ref),
    assignmentNamed(core, options.base),
  ])
  const result = source && (await codeLeftBy(core, source))
  if (result && options.base === undefined) return result
  if (checkout) {
    const ref = result?.snapshot.commit ?? options.ref
    const base = baseSource ? (await codeLeftBy(core, baseSource)).snapshot.commit : options.base
    return { project: checkout.project, ...(await core.code.snapshot(checkout, { ref, base })) }
  }
  if (options.ref === undefined && options.base === undefined) return worktreeOf(core, caller)
  throw new CrewError(
    'no-repository',
    "Outside the operator's repository, --ref can only name an assignment, and --base cannot be used.",
  )
}
