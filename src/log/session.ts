import type { Frame } from '../base/generated/wire.ts'

export type Content = NonNullable<Frame['content']>

/** A connected member, as far as replication cares. */
export interface Peer {
  readonly station: string
  /** So much is waiting to be sent that a push would only add to the queue. */
  readonly congested: boolean
  send(content: Content): void
}

/** What one station knows of a peer's copy of the log while they are connected. */
export class ReplicationSession {
  readonly peer: Peer
  /** Heads that the peer says it holds and that may be missing here, by station. */
  readonly offers = new Map<string, string[]>()
  /** What it offered when the link opened. Undefined until it has said. */
  firstOffers: Map<string, string[]> | undefined
  /** Everything in `firstOffers` has arrived. */
  caughtUp = false
  /** Stations whose heads have changed since the peer was last told. */
  readonly unannounced = new Set<string>()
  /** Our latest push, which needs no announcement. */
  lastPushed = ''
  /** The peer's latest push. */
  lastReceived = ''
  /** Requests are answered one at a time, so that a peer cannot multiply our work. */
  serving: Promise<void> = Promise.resolve()
  requests = 0
  #offeredPush: string | undefined

  constructor(peer: Peer) {
    this.peer = peer
  }

  /** Heads are announced from disk, so they may be older than a push that came before them, and do not replace it. */
  offer(station: string, heads: string[]): void {
    const pushed = station === this.peer.station ? this.#offeredPush : undefined
    this.offers.set(station, pushed ? [...heads, pushed] : heads)
  }

  /** A push that could not be stored still says what the peer holds. */
  offerLastReceived(): void {
    const { station } = this.peer
    const announced = this.offers.get(station)?.filter((hash) => hash !== this.#offeredPush) ?? []
    this.#offeredPush = this.lastReceived
    this.offer(station, announced)
  }

  forget(station: string): void {
    if (station === this.peer.station) this.#offeredPush = undefined
    this.offers.delete(station)
    this.firstOffers?.delete(station)
  }
}
