import { trusts } from '../../crew/assignments/access.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { hasLeadRole } from '../../crew/personas/leads.ts'
import type { Core } from '../kernel/core.ts'
import type { WithDefinitions } from '../kernel/definitions.ts'

/** Whose memories may reach an agent: a trusted station's, and what was learned anywhere on work that one summoned. */
export function trustsMemory({ crew, definitions }: Core & WithDefinitions, reader: Assignment) {
  const definition = definitions.get(reader.persona)
  // A lead takes summonses from fewer stations than others do, but should know as much as they.
  const peers = definition && hasLeadRole(definition) ? definition.firstMembers : []
  // What a station taught before it left still holds.
  const listed = [...peers, ...(definition?.allowed ?? [])]
  const isTrusted = (station: string) =>
    trusts(crew, reader, station) ||
    listed.includes(station) ||
    crew.roster.member(crew.self)?.credentials.some(({ by, successor }) => successor && by === station) ===
      true
  return (station: string, assignment: string): boolean => {
    if (isTrusted(station)) return true
    const work = assignment ? crew.assignments.get(assignment) : undefined
    return work?.host === station && isTrusted(work.summoner)
  }
}
