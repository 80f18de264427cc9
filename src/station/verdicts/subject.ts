import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { SubjectKind } from '../../base/generated/records.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import type { Project } from '../../host/code/types.ts'
import { worktreeOf } from '../assignments/snapshots.ts'
import type { Core } from '../kernel/core.ts'
import { assignmentNamed } from '../kernel/find-assignment.ts'
import type { Caller } from '../kernel/operation.ts'
import type { WithRuns } from '../kernel/runs.ts'
import { inPlaceCheckout } from '../projects/in-place.ts'
import type { Place } from '../projects/resolve.ts'
import { requireCheckout } from '../projects/resolve.ts'
import { findTask } from '../workflow/change.ts'

/**
 * What a verdict is about: a git ref, a report, an assignment (the code as it left it) or a task (its current
 * version). The default is the working tree.
 */
export const subject = z.string().trim().min(1).optional()

export interface Subject {
  subjectKind: SubjectKind
  subject: string
  project: Project | undefined
  /** The subject includes the calling persona's own changes, from an assignment that has not ended yet. */
  isInProgress?: boolean
}

export async function subjectAt(
  core: Core & WithRuns,
  input: Place & { subject?: string | undefined },
  caller: Caller,
): Promise<Subject> {
  const { crew, code } = core
  const named = input.subject
  if (named && kinds.reportOpened.among(await crew.lookUp(named)).length > 0) {
    const { entry } = await crew.find('report', kinds.reportOpened, named)
    if (!crew.reports.get(entry.id)?.closed)
      throw new CrewError('not-ended', 'That report is still being written.')
    return { subjectKind: SubjectKind.REPORT, subject: entry.id, project: undefined }
  }
  if (named && kinds.task.among(await crew.lookUp(named)).length > 0) {
    const { versions, facts } = await findTask(core, named)
    const tree = versions.at(-1)?.snapshot.tree
    if (!tree) throw new CrewError('no-changes', 'That task has no change yet.')
    return { subjectKind: SubjectKind.TREE, subject: tree, project: facts.project }
  }
  const assignment = await assignmentNamed(core, named)
  if (assignment) {
    if (!assignment.end) throw new CrewError('not-ended', 'That assignment has not ended.')
    const tree = (assignment.change ?? assignment.code?.snapshot)?.tree
    return {
      subjectKind: tree ? SubjectKind.TREE : SubjectKind.ASSIGNMENT,
      subject: tree ?? assignment.id,
      project: assignment.code?.project,
    }
  }
  if (caller.actor.assignment && !inPlaceCheckout(core, caller)) {
    if (named)
      throw new CrewError(
        'unknown-id',
        `"${named}" is not a report or an assignment. Leave it out to judge your worktree.`,
      )
    const own = await worktreeOf(core, caller)
    if (!own)
      return { subjectKind: SubjectKind.ASSIGNMENT, subject: caller.actor.assignment, project: undefined }
    return {
      subjectKind: SubjectKind.TREE,
      subject: own.snapshot.tree,
      project: own.project,
      isInProgress: own.changed,
    }
  }
  const checkout = await requireCheckout(core, input, caller)
  return {
    subjectKind: SubjectKind.TREE,
    subject: await code.treeOf(checkout, named),
    project: checkout.project,
  }
}
