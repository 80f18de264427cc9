import { randomUUID } from 'node:crypto'
import { EventEmitter } from 'node:events'
import type { Connection, Stream } from '@libp2p/interface'
import { messageOf } from '../base/errors.ts'
import type { Admission } from '../base/generated/records.ts'
import { Frame } from '../base/generated/wire.ts'
import { limits } from '../base/limits.ts'
import { release } from '../base/release.ts'
import type { Replicator } from '../log/replicator.ts'
import { Channel } from './channel.ts'
import { Link } from './link.ts'
import { type Node, stationAt } from './node.ts'
import { Redialler } from './redialler.ts'

export const linkProtocol = '/crewmesh/link/1'

/** What the mesh needs to know of the crew. */
export interface Membership {
  self: string
  crew(): string
  members(): string[]
  addressesOf(station: string): string[]
  credentials(): Admission[]
  accepts(station: string, credentials: Admission[]): boolean
}

interface MeshEvents {
  /** A station came online or went offline. */
  presence: [station: string]
  /** A second link opened to a station that was online. What is under way on the first may be cut off. */
  relinked: []
  /** A peer has fetched a blob. */
  holds: [hash: string]
  notice: [text: string]
}

/** Keeps a link to every member that can be reached, and lets nobody else in. */
export class Mesh extends EventEmitter<MeshEvents> {
  readonly node: Node
  readonly #membership: Membership
  readonly #replicator: Replicator
  readonly #instance = randomUUID()
  readonly #links = new Set<Link>()
  readonly #redialler: Redialler

  constructor(node: Node, membership: Membership, replicator: Replicator) {
    super()
    this.setMaxListeners(0)
    this.node = node
    this.#membership = membership
    this.#replicator = replicator
    this.#redialler = new Redialler(
      (station) => !this.isOnline(station) && membership.members().includes(station),
      (station) => this.dial(station, membership.addressesOf(station)),
    )
  }

  async start(): Promise<void> {
    await this.handle(linkProtocol, (channel, connection) => this.#greet(channel, connection))
    this.node.libp2p.addEventListener('connection:open', ({ detail: connection }) => {
      const dropStranger = () => this.linkOn(connection) ?? connection.abort(new Error('not a member'))
      setTimeout(dropStranger, limits.strangerMs).unref()
    })
    await this.node.start()
  }

  async stop(): Promise<void> {
    this.#redialler.stop()
    await this.node.libp2p.stop()
  }

  /** Serves a protocol. A handler that fails costs the other end its stream and nothing more. */
  handle(
    protocol: string,
    serve: (channel: Channel, connection: Connection) => Promise<void>,
  ): Promise<void> {
    const handler = (stream: Stream, connection: Connection) =>
      serve(new Channel(stream), connection).catch((error) => stream.abort(error))
    return this.node.libp2p.handle(protocol, handler, {
      maxInboundStreams: limits.burst,
      maxOutboundStreams: limits.burst,
    })
  }

  get links(): Link[] {
    return [...this.#links]
  }

  linkTo(station: string): Link | undefined {
    return this.links.findLast((link) => link.station === station)
  }

  linkOn(connection: Connection): Link | undefined {
    return this.links.find((link) => link.connection.id === connection.id)
  }

  isOnline(station: string): boolean {
    return station === this.#membership.self || this.linkTo(station) !== undefined
  }

  problemWith(station: string): string | undefined {
    return this.isOnline(station) ? undefined : this.#redialler.problemWith(station)
  }

  /** Resolves once every member has been tried once. */
  async dialAll(): Promise<void> {
    await Promise.all(this.#membership.members().map((station) => this.#redialler.pursueNow(station)))
  }

  /** For when members or their addresses have changed. */
  redialAll(): void {
    for (const station of this.#membership.members()) this.#redialler.pursue(station)
  }

  async dial(station: string, addresses: string[]): Promise<void> {
    const connection = await this.node.connect(station, addresses)
    try {
      const channel = new Channel(await connection.newStream(linkProtocol))
      this.#sayHello(channel)
      await this.#greet(channel, connection)
    } catch (error) {
      connection.abort(error as Error)
      throw error
    }
  }

  #sayHello(channel: Channel): void {
    const value = {
      crew: this.#membership.crew(),
      release,
      instance: this.#instance,
      credentials: this.#membership.credentials(),
    }
    channel.send(Frame, { content: { $case: 'hello', value } })
  }

  /** The dialler speaks first, so that a stranger who dials learns nothing. */
  async #greet(channel: Channel, connection: Connection): Promise<void> {
    const station = stationAt(connection)
    const content = (await channel.receive(Frame))?.content
    const hello = content?.$case === 'hello' ? content.value : undefined
    if (
      !hello ||
      hello.crew !== this.#membership.crew() ||
      !this.#membership.accepts(station, hello.credentials)
    ) {
      const refusal = new Error('not a member of this crew')
      if (connection.direction === 'inbound')
        this.emit('notice', `refused ${connection.remoteAddr}: ${refusal.message}`)
      connection.abort(refusal)
      throw refusal
    }
    if (connection.direction === 'inbound') this.#sayHello(channel)
    void this.#run(new Link(connection, channel, hello))
  }

  async #run(link: Link): Promise<void> {
    const wasOnline = this.isOnline(link.station)
    this.#retireSpare(link)
    this.#links.add(link)
    const session = this.#replicator.open(link)
    if (wasOnline) this.emit('relinked')
    else this.emit('presence', link.station)

    let reason = new Error('it closed the link')
    try {
      await link.listen((content) => {
        if (content.$case === 'holds') this.emit('holds', content.value)
        else this.#replicator.receive(session, content).catch((error) => link.close(error))
      })
    } catch (error) {
      reason = error as Error
    }
    link.close(reason)
    this.#links.delete(link)
    this.#replicator.close(session)
    if (this.isOnline(link.station)) return
    this.emit('notice', `lost the link to ${link.station.slice(0, 8)}: ${messageOf(reason)}`)
    this.emit('presence', link.station)
    this.#redialler.pursue(link.station)
  }

  /** Of two links to one process, both ends keep the one that the lower id dialled, or else the newer. */
  #retireSpare(link: Link): void {
    const twin = this.links.find(
      ({ station, hello }) => station === link.station && hello.instance === link.hello.instance,
    )
    if (!twin) return
    const preferred = this.#membership.self < link.station ? 'outbound' : 'inbound'
    const keepsTwin = twin.connection.direction === preferred && link.connection.direction !== preferred
    setTimeout(() => (keepsTwin ? link : twin).close(new Error('spare link')), limits.spareLinkMs).unref()
  }
}
