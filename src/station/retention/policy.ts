import { limits } from '../../base/limits.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { assignmentIdOf } from '../../crew/assignments/view.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import type { Entry } from '../../log/entry.ts'
import type { Parts } from '../server/open-core.ts'
import { workAt } from '../workflow/driver-service.ts'

// What a station keeps. Whatever ended before `cutoffMs` may go, unless this may be the only place that has its work.

/** Whether a change has yet to reach a place where its owner keeps it: the summoner's station, and there a repository. */
function isUnmerged(
  { crew, notes }: Parts,
  { id, change, summoner, part, isHandedOver }: Assignment,
): boolean {
  if (!crew.roster.isKeyOf(crew.self, summoner)) return change !== undefined && !isHandedOver
  if (part) return !isFinished(crew, part.work) || notes.get('landing', part.work)?.problem !== undefined
  const landing = notes.get('landing', id)
  return change !== undefined && !notes.get('applied', id) && (!landing || landing.problem !== undefined)
}

export const isFinished = (crew: Parts['crew'], work: string): boolean =>
  ['shipped', 'contested', 'done'].includes(workAt(crew, work)?.state ?? '')

export const keepsCodeOf = (parts: Parts, assignment: Assignment, cutoffMs: number): boolean =>
  !assignment.end || assignment.end.segment.time > cutoffMs || isUnmerged(parts, assignment)

/** Whether to hold the blob that a record names. */
export function isWanted(parts: Parts, entry: Entry, cutoffMs: number): boolean {
  const { crew } = parts
  const closed = kinds.reportClosed.of(entry)
  if (!closed) {
    const assignment = crew.assignments.get(assignmentIdOf(entry) ?? '')
    return !assignment || keepsCodeOf(parts, assignment, cutoffMs)
  }
  if (crew.redactions.has(closed.report)) return false
  const hasNoOtherKeeper = entry.station === crew.self || crew.roster.isOut(entry.station)
  return closed.blob.bytes <= limits.keptReportBytes || hasNoOtherKeeper || entry.segment.time > cutoffMs
}
