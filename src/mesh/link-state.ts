import type { Sighting } from '../base/generated/wire.ts'
import { limits } from '../base/limits.ts'
import type { Peer } from '../log/session.ts'

export interface Surroundings {
  self: string
  peers(): Peer[]
  isMember(station: string): boolean
  /** It has come within reach, or gone out of it. */
  onChange(station: string): void
}

/** Who is online in a crew that is no full mesh: whoever a chain of links leads to. It needs no clock, and costs nothing at rest. */
export class Sightings {
  readonly #around: Surroundings
  readonly #latest = new Map<string, Sighting>()
  /** For each peer, the stations whose latest sightings it may lack. */
  readonly #owed = new WeakMap<Peer, Set<string>>()
  #reachable = new Set<string>()
  #serial = Date.now()
  #hasOutbid = false
  #timer: NodeJS.Timeout | undefined

  constructor(around: Surroundings) {
    this.#around = around
  }

  reaches(station: string): boolean {
    return this.#reachable.has(station)
  }

  linksOf(station: string): string[] {
    return this.#latest.get(station)?.links ?? []
  }

  noteOwnLinks(): void {
    const { self, peers } = this.#around
    this.#learn({ station: self, serial: ++this.#serial, links: peers().map(({ station }) => station) })
  }

  take(from: Peer, sightings: Sighting[]): void {
    const { self, isMember } = this.#around
    for (const sighting of sightings) {
      const { station, serial } = sighting
      if (!isMember(station) || serial <= (this.#latest.get(station)?.serial ?? 0)) continue
      if (station === self) {
        // From an earlier start, by a clock that was ahead. Only once, or two copies of a home would outbid each other for ever.
        this.#serial = serial
        if (!this.#hasOutbid) this.noteOwnLinks()
        this.#hasOutbid = true
      } else {
        this.#learn(sighting)
        this.#owed.get(from)?.delete(station)
      }
    }
  }

  /** A peer may have sent news of a member before its admission came. Both ends see that admission, so this end sends again. */
  noteMembers(): void {
    for (const peer of this.#around.peers()) this.#owed.delete(peer)
    this.noteOwnLinks()
  }

  stop(): void {
    clearTimeout(this.#timer)
  }

  #learn(sighting: Sighting): void {
    this.#latest.set(sighting.station, sighting)
    for (const peer of this.#around.peers()) this.#owed.get(peer)?.add(sighting.station)
    this.#timer ??= setTimeout(() => this.#passOn(), limits.sightingDelayMs).unref()
  }

  #passOn(): void {
    this.#timer = undefined
    const { self, peers, isMember, onChange } = this.#around
    for (const peer of peers()) {
      const owed = [...(this.#owed.get(peer) ?? this.#latest.keys())].flatMap(
        (one) => this.#latest.get(one) ?? [],
      )
      while (owed.length > 0)
        peer.send({ $case: 'sightings', value: { sightings: owed.splice(0, limits.burst) } })
      this.#owed.set(peer, new Set())
    }
    const before = this.#reachable
    const reachable = new Set([self])
    for (const station of reachable)
      for (const next of this.linksOf(station)) if (isMember(next)) reachable.add(next)
    this.#reachable = reachable
    for (const station of new Set([...before, ...reachable]))
      if (station !== self && before.has(station) !== reachable.has(station)) onChange(station)
  }
}
