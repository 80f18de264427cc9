import { CrewError } from '../../base/errors.ts'
import type { Recipient } from '../../base/generated/records.ts'
import { limits } from '../../base/limits.ts'
import { takesMail } from '../assignments/access.ts'
import { type Assignment, isAgent } from '../assignments/assignment.ts'
import type { Crew } from '../kernel/crew.ts'
import type { Actor, Addressed } from '../kernel/kinds.ts'
import { ambiguousName, everyone, operator, unknownName } from '../kernel/names.ts'
import { advertOf, allows } from '../personas/personas.ts'

/** Turns `forge,operator@laptop` or `all` into stations and names. One bad name refuses the whole list. */
export function resolveRecipients(crew: Crew, sender: Actor, list: string): Addressed {
  const addresses = list
    .toLowerCase()
    .split(',')
    .map((address) => address.trim())
    .filter(Boolean)
  if (addresses.length === 0) throw new CrewError('usage', 'Name at least one recipient.')
  const recipients: Recipient[] = []
  for (const address of addresses) {
    if (address === everyone) recipients.push(...everyoneElse(crew, sender))
    else recipients.push(requireOpen(crew, sender, resolveOne(crew, sender, address)))
  }
  if (recipients.length === 0) {
    throw new CrewError(
      'nobody',
      'There is nobody else in the crew yet. Add a station with `crewmesh invite`.',
    )
  }
  return { to: distinct(recipients), all: addresses.length === 1 && addresses[0] === everyone }
}

export const distinct = (recipients: Recipient[]): Recipient[] =>
  recipients.length < 2
    ? recipients
    : [...new Map(recipients.map((to) => [`${to.name}@${to.station}/${to.assignment}`, to])).values()]

export function describeRecipients(crew: Crew, { to, all, post }: Addressed): string {
  if (post) return `#${post.channel}`
  return all ? everyone : to.map(({ name, station }) => crew.roster.address(name, station)).join(',')
}

/**
 * Whether an actor on this station summoned the assignment. The operator counts as the summoner of everything
 * that the station summons.
 */
export function isSummonerOf(crew: Crew, actor: Actor, { summoner, summons }: Assignment): boolean {
  return summoner === crew.self && (actor.name === operator || summons.actor === actor.name)
}

/** Whether mail to this recipient starts a model's turn. */
export function wakes(crew: Crew, { name, station, assignment }: Recipient): boolean {
  if (name === operator) return false
  const target = assignment && crew.assignments.get(assignment)
  return target ? isAgent(target) : advertOf(crew, name, station)?.runtime === 'guest'
}

function isOpenTo(crew: Crew, sender: Actor, { name, station, assignment }: Recipient): boolean {
  if (name === operator) return true
  const target = assignment && crew.assignments.get(assignment)
  if (target) return takesMail(crew, target, { station: crew.self, assignment: sender.assignment })
  const persona = advertOf(crew, name, station)
  return persona?.runtime !== 'agent' || allows(persona, crew.self)
}

function requireOpen(crew: Crew, sender: Actor, recipient: Recipient): Recipient {
  if (isOpenTo(crew, sender, recipient)) return recipient
  const { roster, self } = crew
  throw new CrewError(
    'not-allowed',
    `${roster.address(recipient.name, recipient.station)} takes no mail from ${roster.nameOf(self)}. ` +
      'Its operator can allow it with `crewmesh persona edit NAME --allow STATION,...`.',
  )
}

export const atWork = ({ persona, host, id }: Assignment): Recipient => ({
  name: persona,
  station: host,
  assignment: id,
})

export const otherOperators = (crew: Crew, sender: Actor): Recipient[] =>
  crew.roster.members
    .filter(({ id }) => id !== crew.self || sender.name !== operator)
    .map(({ id }) => ({ name: operator, station: id, assignment: '' }))

/** Every other operator, and every persona that is at work and takes the sender's mail. */
function everyoneElse(crew: Crew, sender: Actor): Recipient[] {
  const working = crew.assignments.open.filter(({ id, acceptance }) => acceptance && id !== sender.assignment)
  const guests = crew.personas.all
    .filter(
      ({ runtime, name, station }) => runtime === 'guest' && (name !== sender.name || station !== crew.self),
    )
    .map(({ name, station }) => ({ name, station, assignment: '' }))
  return [...otherOperators(crew, sender), ...working.map(atWork), ...guests].filter((to) =>
    isOpenTo(crew, sender, to),
  )
}

function resolveOne(crew: Crew, sender: Actor, address: string): Recipient {
  const { roster } = crew
  const at = address.indexOf('@')
  const name = at < 0 ? address : address.slice(0, at)
  const homes = name === operator ? roster.members.map(({ id }) => id) : hostsOf(crew, name)
  const stations = at < 0 ? homes : homes.filter((id) => roster.nameOf(id) === address.slice(at + 1))
  if (stations.length === 0) {
    const [byId, ...others] = crew.assignments.open.filter(({ id }) => id.startsWith(address))
    if (byId && others.length === 0 && address.length >= limits.idPrefixLength) return atWork(byId)
    const operators = roster.members.map(({ id }) => roster.address(operator, id))
    const personas = crew.personas.all.map((persona) => roster.address(persona.name, persona.station))
    throw unknownName('recipient', address, [everyone, ...operators, ...personas])
  }

  const own = sender.assignment ? crew.assignments.get(sender.assignment) : undefined
  if (name === operator) {
    // To a persona, "the operator" is the one it works for.
    const station = stations.length === 1 ? stations[0] : own?.summoner
    if (station) return { name, station, assignment: '' }
  } else {
    // Somebody else's summons is skipped until it is accepted: if it never started, the mail would be lost.
    const live = crew.assignments.open
      .filter(({ persona, host }) => persona === name && stations.includes(host))
      .filter((assignment) => assignment.acceptance || isSummonerOf(crew, sender, assignment))
    const meant =
      live.findLast((assignment) => isSummonerOf(crew, sender, assignment)) ??
      live.find(({ id }) => id === own?.summons.record.assignment) ??
      live.findLast(
        ({ summons }) => own && summons.station === own.summoner && summons.actor === own.summons.actor,
      ) ??
      (live.length === 1 || stations.length === 1 ? live[0] : undefined)
    if (meant) return atWork(meant)
    if (stations.length === 1 && stations[0]) return { name, station: stations[0], assignment: '' }
  }
  const candidates = stations.map((station) => roster.address(name, station))
  throw ambiguousName(address, candidates)
}

function hostsOf(crew: Crew, name: string): string[] {
  return crew.personas.all.filter((persona) => persona.name === name).map(({ station }) => station)
}
