// The one place that judges who is a lead.

import type { Crew } from '../kernel/crew.ts'
import type { Actor } from '../kernel/kinds.ts'
import { operator, reservedNames } from '../kernel/names.ts'
import { advertOf } from './personas.ts'

export const leadRole = 'lead'

/** Whether a persona, as defined or advertised now, would start work as a lead. */
export const hasLeadRole = (persona: { role?: string | undefined } | undefined): boolean =>
  persona?.role === leadRole

/**
 * Whether an assignment started with the lead role. Its acceptance records the role, so editing the persona
 * later changes nothing.
 */
export const startedAsLead = ({
  acceptance,
}: {
  acceptance: { facts: { role?: string | undefined } } | undefined
}): boolean => hasLeadRole(acceptance?.facts)

/**
 * Whether a record by this actor on this station has a lead's authority. The answer depends only on the log,
 * so it is the same on every station and is not changed by later edits to the persona.
 */
export function writesAsLead(crew: Crew, station: string, { name, assignment }: Actor): boolean {
  if (reservedNames.includes(name)) return false
  // Only a guest writes without an assignment, and every guest is a lead.
  if (!assignment) return true
  const own = crew.assignments.get(assignment)
  return own?.host === station && startedAsLead(own)
}

/**
 * Whether a local caller may act as a lead now. An agent loses that right once its persona's role changes.
 */
export const isLead = (crew: Crew, actor: Actor): boolean =>
  writesAsLead(crew, crew.self, actor) &&
  (!actor.assignment || hasLeadRole(advertOf(crew, actor.name, crew.self)))

export const isPersonOrLead = (crew: Crew, actor: Actor): boolean =>
  actor.name === operator || isLead(crew, actor)
