import { CrewError } from '../../base/errors.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import type { Core } from './core.ts'

export async function findAssignment({ crew }: Core, id: string): Promise<Assignment> {
  const { entry } = await crew.find('assignment', kinds.summons, id)
  const assignment = crew.assignments.get(entry.id)
  if (!assignment) throw new CrewError('unknown-id', `No assignment has the id "${id}".`)
  return assignment
}

/** The assignment that a ref names, if it names one rather than something in git. */
export async function assignmentNamed(core: Core, ref: string | undefined): Promise<Assignment | undefined> {
  const isAssignment = ref !== undefined && kinds.summons.among(await core.crew.lookUp(ref)).length > 0
  return isAssignment ? findAssignment(core, ref) : undefined
}
