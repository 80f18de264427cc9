import type { Admission } from '../../base/generated/records.ts'
import type { Span } from '../../base/generated/storage.ts'
import type { Archive } from '../../log/archive.ts'
import type { Entry } from '../../log/entry.ts'
import { kinds } from '../kernel/kinds.ts'
import { isRemovalBy } from './credentials.ts'

export interface Member {
  id: string
  /** Unique among all who are or were in the crew. */
  name: string
  admin: boolean
  /** An admin's distance from the founder or the recovery key. Rank comes from this, never from time. */
  depth: number
  /** The admissions that lead down to this station. */
  credentials: Admission[]
  /** Every key that the station has had, ending with this one. */
  keys: string[]
  /** The record by which it was removed, left, or passed its place to a new key. */
  departure?: Entry | undefined
}

type Seat = Member & { seat: number }
type Cut = { entry: Entry; heads: string[] }

export const outranks = (admin: Member, other: Member): boolean =>
  admin.admin && (!other.admin || admin.depth < other.depth)

/**
 * Works out who is in the crew, and which of their segments count, from the set of records alone. Ranks are
 * settled from the top down, so no station's membership depends on a lower rank's records, and no two
 * removals can cancel each other.
 */
export class Membership {
  /** Every member by id, including those that have left. */
  readonly everyone = new Map<string, Seat>()
  /**
   * Every key that was ever admitted, even by an admission that does not count. The set only grows, so
   * stations agree on whose segments to store.
   */
  readonly known = new Set<string>()
  /** The first position that does not count, by branch. */
  readonly excluded = new Map<number, number>()
  /** The founder's key and the recovery key. */
  readonly roots: string[] = []
  #members: Member[] | undefined
  readonly #archive: Archive
  readonly #entries: Entry[]
  /** For each station, the removals by the highest rank that has removed it. */
  readonly #removals = new Map<string, { depth: number; cuts: Cut[] }>()

  /** `entries` are the founding, the genuine admissions and the removals, in log order. */
  constructor(archive: Archive, entries: Entry[]) {
    this.#archive = archive
    this.#entries = entries
    const [founding] = kinds.founding.among(entries)
    if (!founding) return
    const { station: founder, segment } = founding.entry
    const { recoveryKey, stationName } = founding.facts
    this.roots.push(founder, recoveryKey)
    this.#findKnown()

    for (const { entry, facts } of kinds.removal.among(entries))
      if (isRemovalBy(segment.hash, recoveryKey, facts))
        this.#noteRemoval(facts.station, -1, { entry, heads: facts.heads })
    const appointed = kinds.admission.among(entries).filter(({ facts }) => facts.by === recoveryKey)
    let rank = [
      this.#seat({ id: founder, name: stationName, admin: true, depth: 0, credentials: [] }),
      ...appointed.map(({ facts }) =>
        this.#seat({ id: facts.station, name: facts.name, admin: true, depth: 0, credentials: [facts] }),
      ),
    ].flat()
    while (rank.length > 0) {
      // An array's iterator also visits the successors that are added meanwhile.
      for (const admin of rank) rank.push(...this.#settle(admin))
      rank = rank.flatMap((admin) => this.#applyRecordsOf(admin))
    }
    for (const member of this.everyone.values()) if (!member.admin) this.#settle(member)
    for (const station of this.known)
      if (!this.everyone.has(station)) this.#exclude(archive.forest.beyond(station, []))
    this.#nameEveryone()
  }

  get inOrder(): Member[] {
    return [...this.everyone.values()].sort((a, b) => a.seat - b.seat)
  }

  /** The current members. The list is cached, because every message needs it. */
  get members(): readonly Member[] {
    this.#members ??= this.inOrder.filter(({ departure }) => !departure)
    return this.#members
  }

  counts(segmentKey: string): boolean {
    const place = this.excluded.size > 0 ? this.#archive.place(segmentKey) : undefined
    return !place || place.position < (this.excluded.get(place.branch) ?? Number.POSITIVE_INFINITY)
  }

  #findKnown(): void {
    const admissions = kinds.admission.among(this.#entries).map(({ facts }) => facts)
    const admins = new Set(this.roots)
    this.known.add(this.roots[0] ?? '')
    for (let before = 0; before < this.known.size + admins.size; ) {
      before = this.known.size + admins.size
      for (const { by, station, admin, successor } of admissions) {
        if (admins.has(by) || (successor && this.known.has(by))) this.known.add(station)
        if (admins.has(by) && (admin || successor)) admins.add(station)
      }
    }
  }

  /** Adds a member. A second admission can promote a member to admin, and never takes anything away. */
  #seat(member: Omit<Member, 'keys'>, seat = this.everyone.size, earlierKeys: string[] = []): Seat[] {
    const before = this.everyone.get(member.id)
    if (before && (before.admin || !member.admin)) return []
    const seated = {
      ...member,
      name: before?.name ?? member.name,
      seat: before?.seat ?? seat,
      keys: before?.keys ?? [...earlierKeys, member.id],
    }
    this.everyone.set(member.id, seated)
    return [seated]
  }

  #recordsOf({ id }: Member): Entry[] {
    return this.#entries.filter(({ station, segment }) => station === id && this.counts(segment.key))
  }

  /**
   * Decides where a station's history stops counting, and returns its successor, if any. Call it only after
   * the removals by every higher rank have been noted.
   */
  #settle(member: Seat): Seat[] {
    const cuts = this.#removals.get(member.id)?.cuts ?? []
    for (const cut of cuts) this.#cut(member, cut)
    const departures = this.#recordsOf(member).filter(
      (entry) => kinds.removal.of(entry)?.station === member.id || kinds.admission.of(entry)?.successor,
    )
    // A succession that leads to a removed key takes priority. Otherwise an old key could undo its
    // successor's removal by naming another successor.
    const departure =
      departures.find((entry) => this.#endsInRemoval(kinds.admission.of(entry)?.station)) ?? departures[0]
    if (departure && cuts.length === 0)
      this.#cut(member, { entry: departure, heads: [departure.segment.hash] })
    const succession = kinds.admission.of(departure)
    if (!succession) return []
    const { name, admin, depth, credentials, seat, keys } = member
    return this.#seat(
      { id: succession.station, name, admin, depth, credentials: [...credentials, succession] },
      seat,
      keys,
    )
  }

  #endsInRemoval(key: string | undefined): boolean {
    const line = new Set(key ? [key] : [])
    for (const one of line)
      for (const { facts } of kinds.admission.among(this.#entries))
        if (facts.successor && facts.by === one) line.add(facts.station)
    return [...line].some((one) => this.#removals.has(one))
  }

  /**
   * Marks a member as departed, and excludes its segments beyond `heads`. The exclusion waits until all of
   * `heads` have arrived, since until then nobody can tell which segments lie beyond them.
   */
  #cut(member: Member, { entry, heads }: Cut): void {
    member.departure ??= entry
    const places = heads.flatMap((hash) => this.#archive.place(hash) ?? [])
    if (places.length === heads.length) this.#exclude(this.#archive.forest.beyond(member.id, places))
  }

  #exclude(spans: Span[]): void {
    for (const { branch, first } of spans)
      this.excluded.set(branch, Math.min(first, this.excluded.get(branch) ?? first))
  }

  /** Applies an admin's removals and admissions, and returns the new admins among those that it admitted. */
  #applyRecordsOf(admin: Member): Seat[] {
    const records = this.#recordsOf(admin)
    for (const { entry, facts } of kinds.removal.among(records)) {
      const target = this.everyone.get(facts.station)
      if (!target || outranks(admin, target))
        this.#noteRemoval(facts.station, admin.depth, { entry, heads: facts.heads })
    }
    return kinds.admission
      .among(records)
      .filter(({ facts }) => facts.by === admin.id && !facts.successor)
      .flatMap(({ facts }) =>
        this.#seat({
          id: facts.station,
          name: facts.name,
          admin: facts.admin,
          depth: admin.depth + 1,
          credentials: [...admin.credentials, facts],
        }),
      )
      .filter((member) => member.admin)
  }

  #noteRemoval(station: string, depth: number, cut: Cut): void {
    const noted = this.#removals.get(station) ?? { depth, cuts: [] }
    if (noted.depth === depth) noted.cuts.push(cut)
    this.#removals.set(station, noted)
  }

  /**
   * Makes names unique by adding part of the id. Two admins who are out of touch may give out the same name,
   * and a departed station's name may be reused.
   */
  #nameEveryone(): void {
    const names = new Set<string>()
    const hasLeft = ({ departure }: Member) => Number(departure !== undefined)
    for (const member of [...this.everyone.values()].sort(
      (a, b) => hasLeft(a) - hasLeft(b) || a.seat - b.seat,
    )) {
      const wanted = member.name
      for (let digits = 4; names.has(member.name); digits += 4)
        member.name = `${wanted}-${member.id.slice(0, digits)}`
      names.add(member.name)
    }
  }
}
