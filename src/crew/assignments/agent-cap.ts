import { limits } from '../../base/limits.ts'
import type { Crew } from '../kernel/crew.ts'
import { leadRole } from '../kernel/names.ts'
import { advertOf } from './access.ts'
import { type Assignment, type BudgetGroup, isAgent } from './assignment.ts'

/** Why one more agent cannot join a piece of work, if it cannot. */
export function whyFull(crew: Crew, piece: BudgetGroup): string | undefined {
  const isItsLead = ({ id, persona, host }: Assignment) =>
    id === piece.id && advertOf(crew, persona, host)?.role === leadRole
  const atWork = crew.assignments.open.filter(
    (one) => one.piece.id === piece.id && isAgent(one) && !one.awaitsClearance && !isItsLead(one),
  )
  if (atWork.length < limits.agentsAtOnce) return undefined
  return `${limits.agentsAtOnce} agents are already on this piece of work. Wait until one has finished.`
}
