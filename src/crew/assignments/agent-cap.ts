import { limits } from '../../base/limits.ts'
import type { Crew } from '../kernel/crew.ts'
import { hasLeadRole } from '../personas/leads.ts'
import { advertOf } from '../personas/personas.ts'
import { type Assignment, type BudgetGroup, isAgent } from './assignment.ts'

/** Why one more agent cannot join a budget group, or undefined if there is room. */
export function whyFull(crew: Crew, budgetGroup: BudgetGroup): string | undefined {
  const isItsLead = ({ id, persona, host }: Assignment) =>
    id === budgetGroup.id && hasLeadRole(advertOf(crew, persona, host))
  const atWork = crew.assignments.open.filter(
    (one) => one.piece.id === budgetGroup.id && isAgent(one) && !one.awaitsClearance && !isItsLead(one),
  )
  if (atWork.length < limits.agentsAtOnce) return undefined
  return `${limits.agentsAtOnce} agents are already at work in this budget group. Wait until one has finished.`
}
