import type { Admission } from '../base/generated/records.ts'
import type { Entry } from '../log/entry.ts'
import { isGenuine, provesMembership } from './credentials.ts'
import type { Files } from './files.ts'
import { kinds } from './kinds.ts'
import { unknownName } from './names.ts'

export interface Member {
  id: string
  /** Unique in the crew. */
  name: string
  admin: boolean
  /** The admissions from the founder down to this station. Rank comes from this, never from time. */
  credentials: Admission[]
}

/** Who is in the crew, and where they listen. */
export class Roster {
  readonly #files: Files
  #members: Map<string, Member> | undefined

  constructor(files: Files) {
    this.#files = files
  }

  /** Returns whether the entry changed the roster. */
  apply(entry: Entry): boolean {
    if (kinds.addresses.of(entry)) {
      this.#files.keepLatest(`addresses/${entry.station}`, '', entry)
      return true
    }
    const admission = kinds.admission.of(entry)
    const counts = admission
      ? admission.by === entry.station && isGenuine(this.crewId, admission)
      : kinds.founding.of(entry) && entry.segment.hash === this.crewId
    if (!counts) return false
    this.#files.file('membership', entry)
    this.#members = undefined
    return true
  }

  get crewId(): string {
    return this.#files.archive.forest.branches[0]?.root ?? ''
  }

  get crewName(): string {
    return kinds.founding.of(this.#files.archive.segment(this.crewId)?.entries[0])?.crewName ?? ''
  }

  /** The founder first, then by rank. */
  get members(): Member[] {
    return [...this.#byId.values()]
  }

  member(id: string): Member | undefined {
    return this.#byId.get(id)
  }

  has(id: string): boolean {
    return this.#byId.has(id)
  }

  nameOf(id: string): string {
    return this.member(id)?.name ?? id.slice(0, 8)
  }

  /** A full address, such as `forge@buildbox`. */
  address(name: string, station: string): string {
    return `${name}@${this.nameOf(station)}`
  }

  authorOf(entry: Entry): string {
    return this.address(entry.actor, entry.station)
  }

  named(name: string): Member {
    const { members } = this
    const member = members.find((candidate) => candidate.name === name.toLowerCase())
    if (member) return member
    const names = members.map((candidate) => candidate.name)
    throw unknownName('station', name, names)
  }

  addressesOf(id: string): string[] {
    return kinds.addresses.of(this.#files.latest(`addresses/${id}`)[0])?.addresses ?? []
  }

  /** Also true of a station whose admission has not reached this one, if it can show it. */
  accepts(id: string, credentials: Admission[]): boolean {
    const [founder] = this.members
    return (
      this.has(id) || (founder !== undefined && provesMembership(this.crewId, founder.id, credentials, id))
    )
  }

  get #byId(): Map<string, Member> {
    this.#members ??= membersFrom(this.#files.dossier('membership'))
    return this.#members
  }
}

function membersFrom(entries: Entry[]): Map<string, Member> {
  const members = new Map<string, Member>()
  const [founding] = kinds.founding.among(entries)
  if (!founding) return members
  const names = new Set<string>()
  const add = (member: Member) => {
    // Two admins who cannot see each other may hand out one name. Both stations must stay addressable.
    let { name } = member
    for (let digits = 4; names.has(name); digits += 4) name = `${member.name}-${member.id.slice(0, digits)}`
    names.add(name)
    members.set(member.id, { ...member, name })
  }
  add({ id: founding.entry.station, name: founding.facts.stationName, admin: true, credentials: [] })

  const admissions = kinds.admission.among(entries).map(({ facts }) => facts)
  // A Map's iterator also visits what is added meanwhile, which makes this breadth-first.
  for (const { id, admin, credentials } of members.values()) {
    if (!admin) continue
    for (const admission of admissions) {
      if (admission.by !== id) continue
      const { station, name } = admission
      const known = members.get(station)
      const grant = { id: station, admin: admission.admin, credentials: [...credentials, admission] }
      if (!known) {
        add({ ...grant, name })
      } else if (grant.admin && !known.admin) {
        // A second admission never takes anything away, or stations would disagree on whose segments to store.
        members.delete(station)
        members.set(station, { ...grant, name: known.name })
      }
    }
  }
  return members
}
