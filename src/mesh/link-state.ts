import type { Sighting } from '../base/generated/wire.ts'
import { limits } from '../base/limits.ts'
import type { Peer } from '../log/session.ts'

export interface LinkStateOptions {
  self: string
  peers(): Peer[]
  isMember(station: string): boolean
  /** Called when a station becomes reachable or unreachable. */
  onChange(station: string): void
}

/**
 * Presence in a crew too large for a full mesh. Each station floods a list of its links (a `Sighting`), and a
 * station is online if a chain of links leads to it. Nothing expires, and nothing is sent while no link
 * changes.
 */
export class LinkState {
  readonly #options: LinkStateOptions
  readonly #latest = new Map<string, Sighting>()
  /** For each peer, the stations whose latest sightings it may lack. */
  readonly #unsent = new WeakMap<Peer, Set<string>>()
  #reachable = new Set<string>()
  #serial = Date.now()
  #hasSuperseded = false
  #timer: NodeJS.Timeout | undefined

  constructor(options: LinkStateOptions) {
    this.#options = options
  }

  reaches(station: string): boolean {
    return this.#reachable.has(station)
  }

  linksOf(station: string): string[] {
    return this.#latest.get(station)?.links ?? []
  }

  noteOwnLinks(): void {
    const { self, peers } = this.#options
    this.#learn({ station: self, serial: ++this.#serial, links: peers().map(({ station }) => station) })
  }

  receive(from: Peer, sightings: Sighting[]): void {
    const { self, isMember } = this.#options
    for (const sighting of sightings) {
      const { station, serial } = sighting
      if (!isMember(station) || serial <= (this.#latest.get(station)?.serial ?? 0)) continue
      if (station === self) {
        // This is our own sighting from an earlier start, when the clock was ahead, so send a newer one. Do
        // so only once, or two copies of one home would supersede each other for ever.
        this.#serial = serial
        if (!this.#hasSuperseded) this.noteOwnLinks()
        this.#hasSuperseded = true
      } else {
        this.#learn(sighting)
        this.#unsent.get(from)?.delete(station)
      }
    }
  }

  /**
   * Resends every sighting after the members change. A peer drops sightings of a station whose admission it
   * has yet to receive, so it may lack some.
   */
  noteMembers(): void {
    for (const peer of this.#options.peers()) this.#unsent.delete(peer)
    this.noteOwnLinks()
  }

  stop(): void {
    clearTimeout(this.#timer)
  }

  #learn(sighting: Sighting): void {
    this.#latest.set(sighting.station, sighting)
    for (const peer of this.#options.peers()) this.#unsent.get(peer)?.add(sighting.station)
    this.#timer ??= setTimeout(() => this.#flood(), limits.linkStateDelayMs).unref()
  }

  #flood(): void {
    this.#timer = undefined
    const { self, peers, isMember, onChange } = this.#options
    for (const peer of peers()) {
      const unsent = [...(this.#unsent.get(peer) ?? this.#latest.keys())].flatMap(
        (one) => this.#latest.get(one) ?? [],
      )
      while (unsent.length > 0)
        peer.send({ $case: 'sightings', value: { sightings: unsent.splice(0, limits.burst) } })
      this.#unsent.set(peer, new Set())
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
