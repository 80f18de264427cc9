import type { Crew } from '../kernel/crew.ts'
import { advertOf, allows } from '../personas/personas.ts'
import { type Assignment, isAgent } from './assignment.ts'

/** Whether a station may summon a persona, and so may also watch it and put words and memories in its prompt. */
export function trusts(crew: Crew, { persona, host, summoner }: Assignment, station: string): boolean {
  if (crew.roster.isOut(station)) return false
  const advert = advertOf(crew, persona, host)
  return station === host || station === summoner || (advert !== undefined && allows(advert, station))
}

/** The latest `shutup` or `resume` that covers an agent. Any station may hold it, and only a trusted one lets it go on. */
export const pauseOn = (crew: Crew, agent: Assignment) =>
  crew.pauses.on(agent).findLast(({ entry, facts }) => facts.paused || trusts(crew, agent, entry.station))

/** Mail wakes an agent, so it takes it only from stations that it trusts, and from those that it works with. */
export function takesMail(
  crew: Crew,
  target: Assignment,
  from: { station: string; assignment: string },
): boolean {
  if (!isAgent(target) || trusts(crew, target, from.station)) return true
  const sender = from.assignment ? crew.assignments.get(from.assignment) : undefined
  return sender?.host === from.station && topOf(crew, sender) === topOf(crew, target)
}

/** Found by who summoned whom, since any station could put another's piece of work on a summons. */
function topOf(crew: Crew, assignment: Assignment): string {
  const { summoner, piece } = crew.assignments.lineage(assignment).at(-1) ?? assignment
  return `${summoner}/${piece.id}`
}
