import type { Frame } from '../base/generated/wire.ts'

export type Content = NonNullable<Frame['content']>

/** A connected member, as far as replication cares. */
export interface Peer {
  readonly station: string
  /** True when so much is waiting to be sent to the peer that a push would only lengthen the queue. */
  readonly congested: boolean
  send(content: Content): void
}

/** What one station knows of a peer's copy of the log while they are connected. */
export class ReplicationSession {
  readonly peer: Peer
  /** Heads that the peer says it holds and that may be missing here, by station. */
  readonly offers = new Map<string, string[]>()
  /** The peer's offers when the link opened. Undefined until its first `heads` frame. */
  firstOffers: Map<string, string[]> | undefined
  /** True once everything in `firstOffers` has arrived. */
  caughtUp = false
  /** Stations whose heads have changed since the peer was last told. */
  readonly unannounced = new Set<string>()
  /** The hash of the last segment pushed to the peer. That segment need not be announced to it. */
  lastPushed = ''
  /** The hash of the last segment that the peer pushed. */
  lastReceived = ''
  /** Requests are answered one at a time, so that a peer cannot multiply our work. */
  serving: Promise<void> = Promise.resolve()
  requests = 0
  #offeredPush: string | undefined

  constructor(peer: Peer) {
    this.peer = peer
  }

  /**
   * Records the heads that the peer announced. They come from its disk and may be older than a push that
   * arrived first, so an offered push is kept beside them.
   */
  offer(station: string, heads: string[]): void {
    const pushed = station === this.peer.station ? this.#offeredPush : undefined
    this.offers.set(station, pushed ? [...heads, pushed] : heads)
  }

  /** Treats the peer's last push, which could not be stored, as an offer, so that it is pulled. */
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
