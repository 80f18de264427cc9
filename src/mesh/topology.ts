import { limits } from '../base/limits.ts'
import type { MembershipSource } from './greeting.ts'
import type { Link } from './link.ts'
import { stationsToDial } from './ring.ts'

/** Which links a station should have: its share of the ring, and those that something has lately asked for. */
export class Topology {
  readonly #membership: MembershipSource
  readonly #unreachable = new Set<string>()
  readonly #askedMs = new Map<string, number>()
  #members: Set<string> | undefined
  #chosen: Set<string> | undefined
  /** None of its first choices answers. Only one member may be reachable, so all are tried at once. */
  #isIsolated = false

  constructor(membership: MembershipSource) {
    this.#membership = membership
  }

  get members(): Set<string> {
    this.#members ??= new Set(this.#membership.members())
    return this.#members
  }

  get isSparse(): boolean {
    return this.members.size > limits.fullMeshStations
  }

  get chosen(): Set<string> {
    this.#chosen ??= new Set(
      stationsToDial(
        this.#membership.self,
        [...this.members],
        (one) => this.#isIsolated || this.#unreachable.has(one),
      ),
    )
    return this.#chosen
  }

  wants(station: string): boolean {
    const isAskedFor =
      performance.now() - (this.#askedMs.get(station) ?? Number.NEGATIVE_INFINITY) < limits.guestLinkMs
    return this.chosen.has(station) || (isAskedFor && this.members.has(station))
  }

  askFor(station: string): void {
    this.#askedMs.set(station, performance.now())
  }

  noteMembers(): void {
    this.#members = undefined
    this.#chosen = undefined
  }

  /** Gives the stations that are now to be dialled because of it. */
  noteReach(station: string, isReached: boolean, hasLinks = isReached): string[] {
    const before = this.chosen
    if (isReached) this.#unreachable.delete(station)
    else this.#unreachable.add(station)
    this.#isIsolated =
      !hasLinks &&
      stationsToDial(this.#membership.self, [...this.members], () => false).every((one) =>
        this.#unreachable.has(one),
      )
    this.#chosen = undefined
    return [...this.chosen].filter((one) => !before.has(one))
  }

  /** Links that this station dialled and nobody needs. While any link is relayed, each direct one may be what carries it. */
  spare(links: Link[]): Link[] {
    const { self } = this.#membership
    const isSettled = [...this.chosen].every(
      (one) => this.#unreachable.has(one) || links.some(({ station }) => station === one),
    )
    if (!this.isSparse || !isSettled) return []
    const mayCarry = links.some(({ isRelayed }) => isRelayed)
    return links.filter(
      ({ station, connection, isRelayed, openedMs }) =>
        connection.direction === 'outbound' &&
        connection.streams.length <= 1 &&
        (isRelayed || !mayCarry) &&
        performance.now() - openedMs > limits.guestLinkMs &&
        !this.wants(station) &&
        !stationsToDial(station, [...this.members], () => false).includes(self),
    )
  }
}
