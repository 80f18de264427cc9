import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import type { Snapshot } from '../../crew/workflow/authorised-steps.ts'
import { namePaths } from '../../crew/workflow/gate-state.ts'
import type { Task } from '../../crew/workflow/task.ts'
import type { WithBranches } from '../assignments/branch-delivery.ts'
import { codeLeftBy } from '../assignments/snapshots.ts'
import type { Core } from '../kernel/core.ts'
import { moveBranch, writeStep } from './steps.ts'

// However many tries a task takes, its change is kept as one commit on its base.

function commitFor(
  { code }: Core,
  { history, facts }: Task,
  made: Record<'tree' | 'parent' | 'author', string>,
): Promise<Snapshot> {
  const [title = ''] = history.entry.text.trim().split('\n', 1)
  return code.commit(facts.project, {
    ...made,
    message: `${title.slice(0, limits.topicLength)}\n\nCrewmesh-Task: ${history.entry.id}`,
  })
}

/** Commits a tree as the task's next version. `source` is the id of the assignment that made it, or empty. */
export async function addVersion(
  core: Core,
  task: Task,
  made: { tree: string; parent: string; author: string; source: string },
): Promise<void> {
  const items = await core.code.changedFiles(task.facts.project, made.parent, made.tree)
  if (items.length === 0)
    throw new CrewError('no-changes', 'That code does not differ from what the task builds on.')
  const snapshot = await commitFor(core, task, made)
  await moveBranch(core, task.history, snapshot)
  await writeStep(core, task.history.entry.id, 'candidate', { subject: made.source, items, snapshot })
}

export async function collectVersion(core: Core & WithBranches, task: Task, run: Assignment): Promise<void> {
  const { tree, base } = (await codeLeftBy(core, run)).snapshot
  await addVersion(core, task, {
    tree,
    parent: base,
    author: core.crew.roster.address(run.persona, run.host),
    source: run.id,
  })
}

/** Puts the reviewed change on a target that has moved. The result has to pass the checks again. */
export async function rebase(core: Core, task: Task, { base, commit }: Snapshot, tip: string): Promise<void> {
  const { project, target } = task.facts
  const merged = await core.code.combine(project, { from: base, to: commit, onto: tip })
  if ('conflicts' in merged) {
    const remedy =
      'Merge the two on a branch of your own, and give that with `crewmesh task advance ID --ref BRANCH`.'
    throw new CrewError(
      'conflict',
      `Nothing was shipped: ${target} has moved, and conflicts in ${namePaths(merged.conflicts)}. ${remedy}`,
    )
  }
  const source = core.crew.assignments.get(task.versions.at(-1)?.facts.subject ?? '')
  const author = source
    ? core.crew.roster.address(source.persona, source.host)
    : core.crew.roster.authorOf(task.history.entry)
  const snapshot = await commitFor(core, task, { tree: merged.tree, parent: tip, author })
  await moveBranch(core, task.history, snapshot)
  await writeStep(core, task.history.entry.id, 'merge', { snapshot })
}
