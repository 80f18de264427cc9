import { randomUUID } from 'node:crypto'
import { EventEmitter } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import type { Connection, Stream } from '@libp2p/interface'
import { codeOf, messageOf } from '../base/errors.ts'
import { limits } from '../base/limits.ts'
import { until } from '../base/waiting.ts'
import type { Replicator } from '../log/replicator.ts'
import type { Content, ReplicationSession } from '../log/session.ts'
import { FrameChannel } from './channel.ts'
import { dismissal, greet, type MembershipSource } from './handshake.ts'
import type { Lan } from './lan.ts'
import type { Link } from './link.ts'
import { LinkState } from './link-state.ts'
import { watchNetwork } from './network-watch.ts'
import type { Node } from './node.ts'
import { Redialler } from './redialler.ts'
import { limitStrangers } from './strangers.ts'
import { Topology } from './topology.ts'

export const linkProtocol = '/crewmesh/link/1'

interface MeshEvents {
  /** A station came online or went offline. */
  presence: [station: string]
  /** A second link opened to a station that was online. Transfers on the first link may be cut off. */
  relinked: []
  /** A peer has fetched a blob. */
  holds: [hash: string]
  /** `hasTwin` may have changed. */
  twin: []
  /** A member has said that this station is no longer a member. */
  dismissed: []
  /** This machine has slept, or its addresses have changed. */
  moved: []
  notice: [text: string]
}

/** Keeps links to members, directly or through another, and lets nobody else in. */
export class Mesh extends EventEmitter<MeshEvents> {
  readonly node: Node
  /** The members that have said, since their last link opened, that this station is no longer a member. */
  readonly dismissers = new Set<string>()
  readonly #membership: MembershipSource
  readonly #replicator: Replicator
  readonly #instance = randomUUID()
  readonly #sessions = new Map<Link, ReplicationSession>()
  readonly #redialler: Redialler
  readonly #topology: Topology
  readonly #linkState: LinkState
  #pruning: NodeJS.Timeout | undefined
  #lan: Lan | undefined
  #stopWatching = () => {}

  constructor(node: Node, membership: MembershipSource, replicator: Replicator) {
    super()
    this.setMaxListeners(0)
    this.node = node
    this.#membership = membership
    this.#replicator = replicator
    const topology = new Topology(membership)
    this.#topology = topology
    this.#linkState = new LinkState({
      self: membership.self,
      peers: () => this.links,
      isMember: (station) => topology.members.has(station),
      onChange: (station) => this.emit('presence', station),
    })
    const maxDelayMs = (station: string) => {
      if (!topology.wants(station)) return undefined
      if (!this.linkTo(station)) return limits.redialLongestMs
      return this.linkTo(station)?.isRelayed ? limits.redialRelayedMs : undefined
    }
    this.#redialler = new Redialler(maxDelayMs, (station) =>
      this.dial(station, [...(this.#lan?.lookFor(station) ?? []), ...membership.addressesOf(station)]).catch(
        (error) => {
          if (!this.linkTo(station))
            for (const next of topology.noteReach(station, false, this.links.length > 0))
              void this.#redialler.dialNow(next)
          throw error
        },
      ),
    )
  }

  async start({ mdns = true } = {}): Promise<void> {
    await this.handle(linkProtocol, (channel, connection) =>
      this.#open(channel, connection).catch((error) => {
        if (codeOf(error) === 'not-a-member')
          this.emit('notice', `refused ${connection.remoteAddr}: ${error.message}`)
      }),
    )
    limitStrangers(this.node.libp2p, (connection) => this.linkOn(connection) !== undefined)
    await this.node.start()
    this.#pruning = setInterval(() => {
      for (const link of this.#topology.spare(this.links))
        if (this.#sessions.get(link)?.caughtUp) link.close(new Error('spare link'))
    }, limits.onDemandLinkMs / 4).unref()
    if (mdns && !this.node.staysOnLoopback) await this.#joinLan()
    this.#stopWatching = watchNetwork(() => {
      for (const link of this.links) link.probe()
      if (this.#lan) void this.#joinLan()
      this.redialAll()
      this.emit('moved')
    })
  }

  async stop(): Promise<void> {
    this.#stopWatching()
    clearInterval(this.#pruning)
    this.#linkState.stop()
    this.#lan?.close()
    this.#redialler.stop()
    await this.node.libp2p.stop()
  }

  /** Serves a protocol. If the handler fails, only its own stream is aborted. */
  handle(
    protocol: string,
    serve: (channel: FrameChannel, connection: Connection) => Promise<void>,
  ): Promise<void> {
    const handler = (stream: Stream, connection: Connection) =>
      serve(new FrameChannel(stream), connection).catch((error) => stream.abort(error))
    return this.node.libp2p.handle(protocol, handler, {
      maxInboundStreams: limits.burst,
      maxOutboundStreams: limits.burst,
    })
  }

  get links(): Link[] {
    return [...this.#sessions.keys()]
  }

  linkTo(station: string): Link | undefined {
    return this.links.findLast((link) => link.station === station)
  }

  linkOn(connection: Connection): Link | undefined {
    return this.links.find((link) => link.connection.id === connection.id)
  }

  isOnline(station: string): boolean {
    const isReachable = this.#topology.isSparse && this.#linkState.reaches(station)
    return station === this.#membership.self || isReachable || this.linkTo(station) !== undefined
  }

  /** The link to an online station. One is opened on demand if the station is not a neighbour. */
  async reach(station: string): Promise<Link | undefined> {
    if (station === this.#membership.self) return undefined
    const open = async (one: string) => {
      this.#topology.askFor(one)
      if (!this.linkTo(one) && this.isOnline(one)) await this.#redialler.dialNow(one)
      return this.linkTo(one)
    }
    const link = await open(station)
    if (link || !this.isOnline(station)) return link
    // Link to some of the station's neighbours. Once one lists it, the station is dialled through that relay.
    await Promise.all(this.#linkState.linksOf(station).slice(0, limits.relays).map(open))
    return until(() => this.linkTo(station), [[this, 'presence']], { timeoutMs: limits.dialMs })
  }

  /** Whether this station is linked to two processes that both have `station`'s key. */
  isDoubled(station: string): boolean {
    return (
      new Set(this.links.flatMap((link) => (link.station === station ? link.hello.instance : []))).size > 1
    )
  }

  /** Whether a peer reports a second process with this station's key. */
  get hasTwin(): boolean {
    return this.links.some(({ seesTwin }) => seesTwin)
  }

  problemWith(station: string): string | undefined {
    return this.isOnline(station) ? undefined : this.#redialler.problemWith(station)
  }

  /** Resolves once every member that this station is to dial has been tried once. */
  async dialAll(): Promise<void> {
    this.#topology.noteMembers()
    const tried = new Set<string>()
    // Each unreachable station adds the next in the ring to `chosen`, so repeat until none is untried.
    const untried = () => [...this.#topology.chosen].filter((station) => !tried.has(station))
    for (let next = untried(); next.length > 0; next = untried()) {
      for (const station of next) tried.add(station)
      await Promise.all(next.map((station) => this.#redialler.dialNow(station)))
    }
    if (this.#topology.isSparse && this.links.length > 0) await delay(3 * limits.linkStateDelayMs)
  }

  /** Call when members or their addresses change. Links to former members are dropped at once. */
  redialAll(): void {
    for (const link of this.links.filter(
      ({ station, hello }) => !this.#membership.accepts(station, hello.credentials),
    )) {
      link.send(dismissal)
      this.#drop(link, 'it is no longer a member')
      setTimeout(() => link.close(new Error('not a member')), limits.spareLinkMs).unref()
    }
    this.#topology.noteMembers()
    if (this.#topology.isSparse) this.#linkState.noteMembers()
    for (const station of this.#topology.chosen) this.#redialler.dialSoon(station)
  }

  async dial(station: string, addresses: string[]): Promise<void> {
    const relays = this.linkTo(station)
      ? []
      : this.links.filter(({ isRelayed, neighbours }) => !isRelayed && neighbours.includes(station))
    const nearest = relays.sort((a, b) => (a.roundTripMs ?? 0) - (b.roundTripMs ?? 0)).slice(0, limits.relays)
    const connection = await this.node.connect(
      station,
      addresses,
      nearest.map((link) => link.station),
    )
    const stream = await connection.newStream(linkProtocol).catch((error) => {
      connection.abort(error)
      throw error
    })
    await this.#open(new FrameChannel(stream), connection).catch((error) => {
      if (codeOf(error) === 'dismissed') this.#noteDismissal(station)
      throw error
    })
  }

  /**
   * Opens a new mDNS socket, because a socket joins the multicast group only on the interfaces that exist
   * when it is created.
   */
  async #joinLan(): Promise<void> {
    const { Lan } = await import('./lan.ts')
    const { crew, self } = this.#membership
    this.#lan?.close()
    this.#lan = new Lan({
      crew,
      self,
      port: this.node.endpoint.port,
      onFound: (station) => this.#redialler.dialSoon(station),
      onError: (error) => this.emit('notice', `mDNS is not available: ${error.message}`),
    })
  }

  async #open(channel: FrameChannel, connection: Connection): Promise<void> {
    const link = await greet(this.#membership, this.#instance, channel, connection).catch((error) => {
      connection.abort(error)
      throw error
    })
    const { station } = link
    const others = this.links.filter((other) => other.station === station)
    this.#retireSpare(link, others)
    // Two processes have this key. Warn both before replication starts and a summons can reach the new one.
    // The older link may only be left over from a crash, so probe it.
    if (others.some(({ hello }) => hello.instance !== link.hello.instance)) {
      for (const one of [link, ...others]) one.send({ $case: 'twin', value: true })
      for (const other of others) other.probe()
    }
    this.dismissers.delete(station)
    this.#topology.noteReach(station, true)
    this.#sessions.set(link, this.#replicator.open(link))
    this.#announceNeighbours()
    if (others.length > 0) this.emit('relinked')
    else this.emit('presence', station)
    if (link.isRelayed) this.#redialler.dialSoon(station)
    void link
      .listen((content) => this.#onFrame(link, content))
      .then(
        () => new Error('it closed the link'),
        (error) => error,
      )
      .then((reason) => {
        link.close(reason)
        this.#drop(link, messageOf(reason))
      })
  }

  #onFrame(link: Link, content: Content): void {
    const session = this.#sessions.get(link)
    if (!session) return
    if (content.$case === 'holds') this.emit('holds', content.value)
    else if (content.$case === 'sightings') this.#linkState.receive(link, content.value.sightings)
    else if (content.$case === 'dismissal') this.#noteDismissal(link.station)
    else if (content.$case === 'twin') {
      link.seesTwin = content.value
      this.emit('twin')
    } else if (content.$case === 'neighbours') {
      const before = new Set(link.neighbours)
      link.neighbours = content.value.stations
      for (const station of link.neighbours)
        if (!before.has(station) && !this.linkTo(station)) this.#redialler.dialSoon(station)
    } else this.#replicator.receive(session, content).catch((error) => link.close(error))
  }

  #noteDismissal(station: string): void {
    this.dismissers.add(station)
    this.emit('dismissed')
  }

  #drop(link: Link, reason: string): void {
    const { station } = link
    const session = this.#sessions.get(link)
    if (!session) return
    const wasDoubled = this.isDoubled(station)
    this.#sessions.delete(link)
    this.#replicator.close(session)
    this.#announceNeighbours()
    if (wasDoubled && !this.isDoubled(station))
      for (const one of this.links) if (one.station === station) one.send({ $case: 'twin', value: false })
    if (link.seesTwin) this.emit('twin')
    if (this.linkTo(station)) return
    this.emit('notice', `lost the link to ${station.slice(0, 8)}: ${reason}`)
    this.emit('presence', station)
    // A peer that has dismissed this station is redialled only after the longest back-off.
    if (!this.dismissers.has(station)) this.#redialler.dialSoon(station)
    else setTimeout(() => this.#redialler.dialSoon(station), limits.redialLongestMs).unref()
  }

  #announceNeighbours(): void {
    const direct = this.links.filter(({ isRelayed }) => !isRelayed)
    const stations = [...new Set(direct.map(({ station }) => station))]
    this.node.relay.neighbours = stations
    if (this.#topology.isSparse) this.#linkState.noteOwnLinks()
    for (const link of direct) link.send({ $case: 'neighbours', value: { stations } })
  }

  /**
   * Closes one of two links to the same process. If they were dialled at about the same time, both ends keep
   * the direct one, or else the one that the lower id dialled. Otherwise the older link is closed, because a
   * station dials again only when its link is dead or relayed.
   */
  #retireSpare(link: Link, others: Link[]): void {
    const preferred = this.#membership.self < link.station ? 'outbound' : 'inbound'
    const score = ({ isRelayed, connection }: Link) =>
      2 * Number(!isRelayed) + Number(connection.direction === preferred)
    for (const other of others.filter(({ hello }) => hello.instance === link.hello.instance)) {
      const spare =
        link.openedMs - other.openedMs < limits.dialMs && score(other) > score(link) ? link : other
      setTimeout(() => spare.close(new Error('spare link')), limits.spareLinkMs).unref()
    }
  }
}
