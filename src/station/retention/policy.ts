import { limits } from '../../base/limits.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { assignmentIdOf } from '../../crew/assignments/view.ts'
import type { Crew } from '../../crew/kernel/crew.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { workflowAt } from '../../crew/workflow/workflow.ts'
import type { Entry } from '../../log/entry.ts'
import type { Core } from '../kernel/core.ts'

// The rules for what a station keeps. Whatever ended before `cutoffMs` may be removed, unless this station
// may have the only copy of it.

/**
 * Whether an assignment's change may still be needed from this station. The summoner's station needs it until
 * it is in a repository or its workflow is finished. Other stations need it until the summoner has it.
 */
function isUnmerged(
  { crew, localStore }: Core,
  { id, change, summoner, part, isHandedOver }: Assignment,
): boolean {
  if (!crew.roster.isKeyOf(crew.self, summoner)) return change !== undefined && !isHandedOver
  if (part) return !isFinished(crew, part.work) || localStore.get('landing', part.work)?.problem !== undefined
  const delivery = localStore.get('landing', id)
  return (
    change !== undefined && !localStore.get('applied', id) && (!delivery || delivery.problem !== undefined)
  )
}

export const isFinished = (crew: Crew, workflowId: string): boolean =>
  ['shipped', 'contested', 'done'].includes(workflowAt(crew, workflowId)?.state ?? '')

export const keepsCodeOf = (core: Core, assignment: Assignment, cutoffMs: number): boolean =>
  !assignment.end || assignment.end.segment.time > cutoffMs || isUnmerged(core, assignment)

/** Whether this station should hold the blob that a record names. */
export function isWanted(core: Core, entry: Entry, cutoffMs: number): boolean {
  const { crew } = core
  const closed = kinds.reportClosed.of(entry)
  if (!closed) {
    const assignment = crew.assignments.get(assignmentIdOf(entry) ?? '')
    return !assignment || keepsCodeOf(core, assignment, cutoffMs)
  }
  if (crew.redactions.has(closed.report)) return false
  const hasNoOtherHolder = entry.station === crew.self || crew.roster.isOut(entry.station)
  return closed.blob.bytes <= limits.keptReportBytes || hasNoOtherHolder || entry.segment.time > cutoffMs
}
