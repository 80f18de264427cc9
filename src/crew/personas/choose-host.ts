import { CrewError } from '../../base/errors.ts'
import type { Crew } from '../kernel/crew.ts'
import { unknownName } from '../kernel/names.ts'
import { describeOwnership, ownersOf } from './ownership.ts'
import { allows, type Persona, serves } from './personas.ts'

export interface PersonaQuery {
  /** `forge` or `forge@buildbox`. */
  persona?: string | undefined
  role?: string | undefined
  /** A subsystem's name as typed, and the same text as a path from the top of the project. */
  owner?: { typed: string; path: string } | undefined
  project: string | undefined
}

const addOne = 'Define one with `crewmesh persona add`.'

/** Every persona that a name, with or without its station, could mean. */
export function personasNamed(crew: Crew, address: string): Persona[] {
  const [name, station, ...rest] = address.trim().toLowerCase().split('@')
  const { all } = crew.personas
  const found = all.filter(
    (persona) =>
      persona.name === name && (station === undefined || crew.roster.nameOf(persona.station) === station),
  )
  if (found.length > 0 && rest.length === 0) return found
  const addresses = all.map((persona) => crew.roster.address(persona.name, persona.station))
  throw unknownName('persona', address, addresses, addOne)
}

/** Every persona that could take a summons from this station. */
export function candidatesFor(crew: Crew, request: PersonaQuery): Persona[] {
  const fitting = matches(crew, request)
  const matching = fitting.filter(({ runtime }) => runtime !== 'guest')
  if (matching.length === 0) {
    const cause = `${fitting[0]?.name} is somebody's open window, and cannot be summoned.`
    throw new CrewError('not-summonable', `${cause} Send it a message instead.`)
  }
  const open = matching.filter((persona) => persona.asks || allows(persona, crew.self))
  if (open.length > 0) return open
  const names = matching.map(({ name, station }) => crew.roster.address(name, station)).join(', ')
  const next = `Its operator can allow it with \`crewmesh persona edit NAME --allow STATION,...\`.`
  throw new CrewError(
    'not-allowed',
    `${names} takes no summons from ${crew.roster.nameOf(crew.self)}. ${next}`,
  )
}

/** Prefers online to offline, then already allowed to needing approval, then the lowest load per slot. */
export function leastBusy(
  candidates: Persona[],
  situation: { self: string; isOnline(station: string): boolean; loadOf(persona: Persona): number },
): Persona | undefined {
  const { self, isOnline, loadOf } = situation
  return candidates.toSorted(
    (a, b) =>
      Number(isOnline(b.station)) - Number(isOnline(a.station)) ||
      Number(allows(b, self)) - Number(allows(a, self)) ||
      loadOf(a) / a.slots - loadOf(b) / b.slots ||
      b.slots - a.slots,
  )[0]
}

function matches(crew: Crew, { persona, role, owner, project }: PersonaQuery): Persona[] {
  if (persona !== undefined) {
    const named = personasNamed(crew, persona)
    const serving = named.filter((candidate) => serves(candidate, project))
    if (serving.length > 0) return serving
    throw new CrewError('other-project', `${persona} works only on the project ${named[0]?.project?.name}.`)
  }

  const all = crew.personas.all.filter((candidate) => serves(candidate, project))
  const inRole = role === undefined ? all : all.filter((candidate) => candidate.role === role)
  if (role !== undefined && inRole.length === 0) {
    const roles = all.map((candidate) => candidate.role)
    throw unknownName('persona with the role', role, roles, addOne)
  }
  if (!owner) return inRole
  const owners = ownersOf(inRole, owner.typed, owner.path)
  if (owners.length > 0) return owners
  const ifNone = 'No persona owns anything yet; see `crewmesh persona add --owns`.'
  throw unknownName('owner of', owner.typed, inRole.flatMap(describeOwnership), ifNone)
}
