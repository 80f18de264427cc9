import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import type { Snapshot } from '../../crew/workflow/authorised-steps.ts'
import { namePaths } from '../../crew/workflow/gate-state.ts'
import type { Task } from '../../crew/workflow/task.ts'
import { resultOf } from '../assignments/snapshots.ts'
import { type Leading, moveBranch, writeStep } from './steps.ts'

// However many tries a task takes, its change is kept as one commit on its base.

function commitFor(
  { code }: Leading,
  { story, facts }: Task,
  made: Record<'tree' | 'parent' | 'author', string>,
): Promise<Snapshot> {
  const [title = ''] = story.entry.text.trim().split('\n', 1)
  return code.commit(facts.project, {
    ...made,
    message: `${title.slice(0, limits.topicLength)}\n\nCrewmesh-Task: ${story.entry.id}`,
  })
}

/** `source` is the assignment that made it, if one did. */
export async function addVersion(
  parts: Leading,
  task: Task,
  made: { tree: string; parent: string; author: string; source: string },
): Promise<void> {
  const items = await parts.code.changedFiles(task.facts.project, made.parent, made.tree)
  if (items.length === 0)
    throw new CrewError('no-changes', 'That code does not differ from what the task builds on.')
  const snapshot = await commitFor(parts, task, made)
  await moveBranch(parts, task.story, snapshot)
  await writeStep(parts, task.story.entry.id, 'candidate', { subject: made.source, items, snapshot })
}

export async function collectVersion(parts: Leading, task: Task, run: Assignment): Promise<void> {
  const { tree, base } = (await resultOf(parts, run)).snapshot
  await addVersion(parts, task, {
    tree,
    parent: base,
    author: parts.crew.roster.address(run.persona, run.host),
    source: run.id,
  })
}

/** Puts the reviewed change on a target that has moved. The result has to pass the checks again. */
export async function rebase(
  parts: Leading,
  task: Task,
  { base, commit }: Snapshot,
  tip: string,
): Promise<void> {
  const { project, target } = task.facts
  const merged = await parts.code.combine(project, { from: base, to: commit, onto: tip })
  if ('conflicts' in merged) {
    const remedy =
      'Merge the two on a branch of your own, and give that with `crewmesh task advance ID --ref BRANCH`.'
    throw new CrewError(
      'conflict',
      `Nothing was shipped: ${target} has moved, and conflicts in ${namePaths(merged.conflicts)}. ${remedy}`,
    )
  }
  const source = parts.crew.assignments.get(task.versions.at(-1)?.facts.subject ?? '')
  const author = source
    ? parts.crew.roster.address(source.persona, source.host)
    : parts.crew.roster.authorOf(task.story.entry)
  const snapshot = await commitFor(parts, task, { tree: merged.tree, parent: tip, author })
  await moveBranch(parts, task.story, snapshot)
  await writeStep(parts, task.story.entry.id, 'merge', { snapshot })
}
