import { trusts } from '../../crew/assignments/access.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { hasLeadRole } from '../../crew/personas/leads.ts'
import type { Core } from '../kernel/core.ts'
import type { WithDefinitions } from '../kernel/definitions.ts'

/**
 * Returns the filter on which memories may reach an agent: those written on a trusted station, and those
 * written on any host during an assignment that a trusted station summoned.
 */
export function trustsMemory({ crew, definitions }: Core & WithDefinitions, reader: Assignment) {
  const definition = definitions.get(reader.persona)
  // A lead allows fewer stations than other personas do, but should know as much. So it also trusts the
  // stations that were members when it was defined.
  const peers = definition && hasLeadRole(definition) ? definition.firstMembers : []
  // Unlike `trusts`, this list includes stations that have left, because their memories still hold.
  const listed = [...peers, ...(definition?.allowed ?? [])]
  const isTrusted = (station: string) =>
    trusts(crew, reader, station) ||
    listed.includes(station) ||
    crew.roster.member(crew.self)?.credentials.some(({ by, successor }) => successor && by === station) ===
      true
  return (station: string, assignment: string): boolean => {
    if (isTrusted(station)) return true
    const source = assignment ? crew.assignments.get(assignment) : undefined
    return source?.host === station && isTrusted(source.summoner)
  }
}
