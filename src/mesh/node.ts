import '../base/polyfill.ts'
import { setMaxListeners } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { generateKeyPairFromSeed } from '@libp2p/crypto/keys'
import type { Connection, Libp2p } from '@libp2p/interface'
import { tcp } from '@libp2p/tcp'
import { multiaddr } from '@multiformats/multiaddr'
import { createLibp2p } from 'libp2p'
import { CrewError, messageOf } from '../base/errors.ts'
import { limits } from '../base/limits.ts'
import {
  addressOf,
  boundAddresses,
  type Endpoint,
  endpointIn,
  formatEndpoint,
  isLoopback,
  isTcp,
  listenAddress,
} from './address.ts'
import { encryption } from './patches/encryption.ts'
import { describeDialError, systemCodeIn } from './patches/error-text.ts'
import { type Muxer, muxerFactories } from './patches/muxers.ts'
import { Relay, stationOf } from './patches/relay.ts'

export interface NodeOptions {
  seed: Uint8Array
  listen: Endpoint
  /** Where others are to dial, in place of the addresses that are listened on. */
  announce?: Endpoint[]
  /** In order of preference. */
  muxers: Muxer[]
}

export const stationAt = (connection: Connection): string => stationOf(connection.remotePeer)

/** A libp2p node with TCP, Noise and the relay. Discovery, liveness and redialling are left to `Mesh`. */
export class Node {
  readonly libp2p: Libp2p
  readonly relay: Relay
  readonly staysOnLoopback: boolean
  readonly #options: NodeOptions
  readonly #bound: Endpoint

  private constructor(libp2p: Libp2p, relay: Relay, options: NodeOptions, address: string) {
    this.libp2p = libp2p
    this.relay = relay
    this.staysOnLoopback = isLoopback(address)
    this.#options = options
    this.#bound = endpointIn(address)
  }

  /** Creates a node that does not listen until `start`, so that handlers can be registered first. */
  static async create(options: NodeOptions): Promise<Node> {
    const { seed, listen, muxers } = options
    const relay = new Relay()
    const address = await listenAddress(listen)
    const libp2p = await createLibp2p({
      start: false,
      privateKey: await generateKeyPairFromSeed('Ed25519', seed),
      addresses: { listen: [address] },
      transports: [tcp(), relay.transport],
      services: relay.services,
      connectionGater: relay.gater,
      connectionEncrypters: [encryption],
      streamMuxers: muxers.map((muxer) => muxerFactories[muxer]()),
      connectionMonitor: { enabled: false },
      connectionManager: {
        inboundConnectionThreshold: limits.burst,
        maxIncomingPendingConnections: limits.burst,
        maxParallelDials: limits.burst,
        // libp2p prunes connections above this, members' included. `limitStrangers` keeps strangers below it.
        maxConnections: 16 * limits.burst,
      },
    })
    return new Node(libp2p, relay, options, address)
  }

  async start(): Promise<void> {
    try {
      await this.libp2p.start()
      this.#bound.port ||= endpointIn(this.libp2p.getMultiaddrs()[0]?.toString() ?? '').port
    } catch (cause) {
      const where = formatEndpoint(this.#options.listen)
      const remedy = 'Choose another with --listen HOST:PORT; port 0 picks a free one.'
      const code = systemCodeIn(cause)
      if (code === 'EADDRINUSE')
        throw new CrewError('port-taken', `The port in ${where} is already in use. ${remedy}`)
      const why = code === 'EADDRNOTAVAIL' ? 'this machine has no such address' : (code ?? messageOf(cause))
      throw new CrewError('cannot-listen', `Cannot listen on ${where}: ${why}. ${remedy}`, { cause })
    }
  }

  /** Where others are to dial. */
  get addresses(): string[] {
    const announced = (this.#options.announce ?? []).map(({ host, port }) =>
      addressOf({ host, port: port || this.#bound.port }),
    )
    return announced.length > 0 ? announced : boundAddresses(this.#bound).slice(0, limits.addresses)
  }

  /** The endpoint that is listened on, with the port that was actually bound. */
  get endpoint(): Endpoint {
    return { host: this.#options.listen.host, port: this.#bound.port }
  }

  /**
   * Opens a new connection to a station through whichever address or relay answers first. If none does, the
   * error gives the outcome of each.
   */
  async connect(station: string, listed: string[], relays: string[] = []): Promise<Connection> {
    const addresses = [...new Set(listed)].filter(isTcp).slice(0, limits.addresses + 1)
    const race = new AbortController()
    const deadline = setTimeout(() => race.abort(), limits.dialMs)
    const { signal } = race
    setMaxListeners(0, signal)
    const direct = addresses.map((address) => this.#dial(station, address, signal))
    const headStart = Promise.race([Promise.allSettled(direct), delay(limits.relayDelayMs)])
    const relayed = relays.map(async (relay) => {
      await headStart
      signal.throwIfAborted()
      return requireStation(station, await this.relay.dial(relay, station, signal))
    })
    const attempts = [...direct, ...relayed]
    try {
      const winner = await Promise.any(attempts)
      for (const attempt of attempts) {
        attempt
          .then((connection) => connection === winner || connection.abort(new Error('spare')))
          .catch(() => {})
      }
      return winner
    } catch (error) {
      const outcomes = (error as AggregateError).errors.map(
        (cause, index) =>
          `${addresses[index] ? formatEndpoint(endpointIn(addresses[index])) : 'a relay'} ${describeDialError(cause)}`,
      )
      throw new CrewError('unreachable', outcomes.join('; ') || 'no address is known')
    } finally {
      clearTimeout(deadline)
      race.abort()
    }
  }

  async #dial(station: string, address: string, signal: AbortSignal): Promise<Connection> {
    if (this.staysOnLoopback && !isLoopback(address)) {
      throw new CrewError('loopback-only', 'was not tried, because this station listens only on loopback')
    }
    // The address has no peer id, because with one libp2p would try the station's addresses in turn.
    return requireStation(station, await this.libp2p.dial(multiaddr(address), { signal, force: true }))
  }
}

function requireStation(station: string, connection: Connection): Connection {
  if (stationAt(connection) === station) return connection
  const wrong = new CrewError('wrong-station', 'is another station')
  connection.abort(wrong)
  throw wrong
}
