import type { Crew } from '../kernel/crew.ts'
import { advertOf, allows } from '../personas/personas.ts'
import { type Assignment, isAgent } from './assignment.ts'

/**
 * Whether an assignment's persona trusts a station. A trusted station may summon it, watch its screen, and
 * put text and memories in its prompt.
 */
export function trusts(crew: Crew, { persona, host, summoner }: Assignment, station: string): boolean {
  if (crew.roster.isOut(station)) return false
  const advert = advertOf(crew, persona, host)
  return station === host || station === summoner || (advert !== undefined && allows(advert, station))
}

/**
 * The latest `shutup` or `resume` that covers an agent. Any station may pause it; only a trusted one may
 * resume it.
 */
export const pauseOn = (crew: Crew, agent: Assignment) =>
  crew.pauses.on(agent).findLast(({ entry, facts }) => facts.paused || trusts(crew, agent, entry.station))

/**
 * Whether an assignment accepts mail from a sender. Mail wakes an agent, so an agent accepts it only from
 * trusted stations and from assignments in its own budget group.
 */
export function takesMail(
  crew: Crew,
  target: Assignment,
  from: { station: string; assignment: string },
): boolean {
  if (!isAgent(target) || trusts(crew, target, from.station)) return true
  const sender = from.assignment ? crew.assignments.get(from.assignment) : undefined
  return sender?.host === from.station && topOf(crew, sender) === topOf(crew, target)
}

/**
 * Identifies an assignment's budget group through its topmost summons. Its own `piece` is not trusted,
 * because any station could put another's budget group on a summons.
 */
function topOf(crew: Crew, assignment: Assignment): string {
  const { summoner, piece } = crew.assignments.lineage(assignment).at(-1) ?? assignment
  return `${summoner}/${piece.id}`
}
