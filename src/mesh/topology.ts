import { limits } from '../base/limits.ts'
import type { MembershipSource } from './handshake.ts'
import type { Link } from './link.ts'
import { stationsToDial } from './ring.ts'

/** Decides which links a station keeps: those to its part of the ring, and those recently asked for. */
export class Topology {
  readonly #membership: MembershipSource
  readonly #unreachable = new Set<string>()
  readonly #askedMs = new Map<string, number>()
  #members: Set<string> | undefined
  #chosen: Set<string> | undefined
  /**
   * True when this station has no link and none of its first choices answers. It then dials every member at
   * once, since only one of them may be reachable.
   */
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
      performance.now() - (this.#askedMs.get(station) ?? Number.NEGATIVE_INFINITY) < limits.onDemandLinkMs
    return this.chosen.has(station) || (isAskedFor && this.members.has(station))
  }

  askFor(station: string): void {
    this.#askedMs.set(station, performance.now())
  }

  noteMembers(): void {
    this.#members = undefined
    this.#chosen = undefined
  }

  /** Records whether a dial succeeded. Returns the stations that must now be dialled as a result. */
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

  /**
   * The links that this station dialled and neither end needs. While any link is relayed, every direct link
   * is kept, because it may be carrying the relayed one.
   */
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
        performance.now() - openedMs > limits.onDemandLinkMs &&
        !this.wants(station) &&
        !stationsToDial(station, [...this.members], () => false).includes(self),
    )
  }
}
