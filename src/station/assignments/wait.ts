import type { Source } from '../../base/waiting.ts'
import { until } from '../../base/waiting.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import type { Core } from '../kernel/core.ts'
import { findAssignment } from '../kernel/find-assignment.ts'
import type { WithBranches } from './branch-delivery.ts'
import { describeAssignment } from './describe.ts'

export const assignmentEvents = ({ crew, mesh }: Core): Source[] => [
  [crew, 'records'],
  [mesh, 'presence'],
]

export const latestAssignment = ({ crew }: Core, assignment: Assignment) =>
  crew.assignments.get(assignment.id) ?? assignment

/**
 * Describes an assignment after trying to deliver its branch, so that the description can name the branch.
 */
export async function describeDelivered(core: Core & WithBranches, known: Assignment) {
  const assignment = latestAssignment(core, known)
  if (assignment.summoner === core.crew.self) await core.branches.deliver(assignment).catch(() => {})
  return describeAssignment(core, assignment)
}

/** Describes an assignment once it has ended, or as it stands when the time is up. */
export async function waitForAssignment(
  core: Core & WithBranches,
  id: string,
  options: { signal: AbortSignal; timeoutMs: number | undefined },
) {
  const assignment = await findAssignment(core, id)
  await until(() => latestAssignment(core, assignment).end, assignmentEvents(core), options)
  return describeDelivered(core, assignment)
}
