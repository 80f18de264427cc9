import type { Admission } from '../../base/generated/records.ts'
import type { Entry } from '../../log/entry.ts'
import { kinds } from '../kernel/kinds.ts'
import { unknownName } from '../kernel/names.ts'
import { short } from '../kernel/quoting.ts'
import type { RecordIndex } from '../kernel/record-index.ts'
import type { View } from '../kernel/view.ts'
import { isGenuine, provesMembership } from './credentials.ts'
import { type Member, Membership } from './membership.ts'

/** Who is in the crew, and where they listen. */
export class Roster implements View {
  readonly reads = [kinds.founding, kinds.admission, kinds.removal, kinds.addresses]
  readonly #index: RecordIndex
  #resolved: Membership | undefined
  #hasChanged = false

  constructor(index: RecordIndex) {
    this.#index = index
  }

  apply(entry: Entry): void {
    if (kinds.addresses.of(entry)) {
      this.#index.keepLatest(`addresses/${entry.station}`, '', entry)
      this.#hasChanged = true
      return
    }
    const admission = kinds.admission.of(entry)
    const recoveryKey = this.#founding?.recoveryKey
    const counts = admission
      ? (admission.by === entry.station || (admission.by === recoveryKey && !admission.successor)) &&
        isGenuine(this.crewId, admission)
      : kinds.removal.of(entry) || (kinds.founding.of(entry) && entry.segment.hash === this.crewId)
    if (!counts) return
    this.#index.addToGroup('membership', entry)
    this.#invalidate()
  }

  /**
   * Called for each run of segments. A removed station's run may hold the heads that its removal names, and
   * those decide which of its records count.
   */
  noteRunOf(station: string): void {
    if (this.isOut(station)) this.#invalidate()
  }

  /** Whether the roster has changed since the last call. */
  takeChange(): boolean {
    const hasChanged = this.#hasChanged
    this.#hasChanged = false
    return hasChanged
  }

  get crewId(): string {
    return this.#index.archive.forest.branches[0]?.root ?? ''
  }

  get crewName(): string {
    return this.#founding?.crewName ?? ''
  }

  get recoveryKey(): string {
    return this.#founding?.recoveryKey ?? ''
  }

  /** The current members, ordered by their admissions' distance from the founder. */
  get members(): readonly Member[] {
    return this.#membership.members
  }

  /** Every member, including those that have left. */
  get everyone(): Member[] {
    return this.#membership.inOrder
  }

  member(id: string): Member | undefined {
    const found = this.#membership.everyone.get(id)
    return found?.departure ? undefined : found
  }

  has(id: string): boolean {
    return this.member(id) !== undefined
  }

  /** Whether a station's segments are stored and forwarded, even if they do not count. */
  knows(id: string): boolean {
    return this.#membership.known.has(id)
  }

  /** Whether a station was once admitted, and is no longer a member. */
  isOut(id: string): boolean {
    return this.knows(id) && !this.has(id)
  }

  /** Whether `key` is that station's, now or before it changed its key. */
  isKeyOf(station: string, key: string): boolean {
    return key === station || (this.#membership.everyone.get(station)?.keys.includes(key) ?? false)
  }

  hasUsed(invite: string): boolean {
    return kinds.admission
      .among(this.#index.unfilteredGroup('membership'))
      .some(({ facts }) => facts.invite === invite)
  }

  departureOf(id: string): Entry | undefined {
    return this.#membership.everyone.get(id)?.departure
  }

  /**
   * False for a record that a station wrote after its removal. Such a record is stored, and has no effect.
   */
  counts({ segment }: Entry): boolean {
    return this.#membership.counts(segment.key)
  }

  /** The first position that does not count, by branch. */
  get excluded(): ReadonlyMap<number, number> {
    return this.#membership.excluded
  }

  nameOf(id: string): string {
    return this.#membership.everyone.get(id)?.name ?? short(id)
  }

  /** A full address, such as `forge@buildbox`. */
  address(name: string, station: string): string {
    return `${name}@${this.nameOf(station)}`
  }

  authorOf(entry: Entry): string {
    return this.address(entry.actor, entry.station)
  }

  named(name: string, among = this.members): Member {
    const member = among.find((candidate) => candidate.name === name.toLowerCase())
    if (member) return member
    throw unknownName(
      'station',
      name,
      among.map((candidate) => candidate.name),
    )
  }

  addressesOf(id: string): string[] {
    return kinds.addresses.of(this.#index.latest(`addresses/${id}`)[0])?.addresses ?? []
  }

  /**
   * Whether a station may connect: it is a member, or its credentials show an admission by a current member
   * that has not arrived here yet.
   */
  accepts(id: string, credentials: Admission[]): boolean {
    if (this.has(id)) return true
    if (!provesMembership(this.crewId, this.#membership.roots, credentials, id)) return false
    const held = kinds.admission.among(this.#index.unfilteredGroup('membership')).map(({ facts }) => facts)
    const isUnseen = ({ by, station, admin }: Admission) =>
      !held.some((one) => one.by === by && one.station === station && one.admin === admin)
    const firstUnseen = credentials.find(isUnseen)
    // The recovery key can bring back a station that was removed with a stolen admin key.
    return (
      firstUnseen !== undefined &&
      (firstUnseen.by === this.recoveryKey || (this.has(firstUnseen.by) && !this.isOut(id)))
    )
  }

  #invalidate(): void {
    this.#resolved = undefined
    this.#hasChanged = true
  }

  get #founding() {
    return kinds.founding.of(this.#index.archive.segment(this.crewId)?.entries[0])
  }

  get #membership(): Membership {
    this.#resolved ??= new Membership(this.#index.archive, this.#index.unfilteredGroup('membership'))
    return this.#resolved
  }
}
