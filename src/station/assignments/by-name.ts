import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { trusts } from '../../crew/assignments/access.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { isAgent } from '../../crew/assignments/assignment.ts'
import { ambiguousName } from '../../crew/kernel/names.ts'
import { short } from '../../crew/kernel/quoting.ts'
import { isSummonerOf } from '../../crew/mail/recipients.ts'
import { personasNamed } from '../../crew/personas/choose-host.ts'
import type { Core } from '../kernel/core.ts'
import { assignmentNamed } from '../kernel/find-assignment.ts'
import type { Caller } from '../kernel/operation.ts'

/**
 * The open assignments that a persona's name or an assignment's id means: the caller's own, if it has any.
 */
export async function liveAssignments(core: Core, name: string, { actor }: Caller): Promise<Assignment[]> {
  const { crew } = core
  const byId = await assignmentNamed(core, name)
  if (byId) return byId.end ? [] : [byId]
  const open = crew.assignments.open.filter(({ persona, host }) =>
    [persona, crew.roster.address(persona, host)].includes(name.toLowerCase()),
  )
  // `personasNamed` throws if no persona has this name.
  if (open.length === 0) personasNamed(crew, name)
  const own = open.filter((assignment) => isSummonerOf(crew, actor, assignment))
  if (own.length > 0 || open.length <= 1) return own.length > 0 ? own : open
  const candidates = open.map(
    ({ id, persona, host }) => `${short(id)} (${crew.roster.address(persona, host)})`,
  )
  throw ambiguousName(name, candidates)
}

/** The one open assignment that a persona's name or an id means. */
export async function liveAssignment(core: Core, name: string, caller: Caller): Promise<Assignment> {
  const live = await liveAssignments(core, name, caller)
  const found = live.findLast(({ acceptance }) => acceptance) ?? live[0]
  if (found) return found
  throw new CrewError('not-running', `${name} is not running or queued.`)
}

export async function lastAssignment(core: Core, name: string): Promise<Assignment> {
  const byId = await assignmentNamed(core, name)
  if (byId) return byId
  const personas = personasNamed(core.crew, name)
  const earlier = await core.crew.assignments.latestOf(personas[0]?.name ?? '', limits.pageItems)
  const last = earlier.findLast(
    ({ host, acceptance }) => acceptance && personas.some((persona) => persona.station === host),
  )
  if (last) return last
  throw new CrewError('not-running', `${name} has not run yet. Start it with \`crewmesh summon ${name}\`.`)
}

export async function liveAgent(core: Core, typed: string, caller: Caller): Promise<Assignment> {
  const { crew } = core
  const assignment = await liveAssignment(core, typed, caller)
  const address = crew.roster.address(assignment.persona, assignment.host)
  if (!isAgent(assignment))
    throw new CrewError(
      'not-an-agent',
      `${address} runs a command, not an agent. See \`crewmesh screen\` and \`crewmesh release\`.`,
    )
  if (trusts(crew, assignment, crew.self)) return assignment
  throw new CrewError('not-allowed', `${address} takes no orders from ${crew.roster.nameOf(crew.self)}.`)
}
