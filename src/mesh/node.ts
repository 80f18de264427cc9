import '../base/polyfill.ts'
import { yamux } from '@chainsafe/libp2p-yamux'
import { generateKeyPairFromSeed } from '@libp2p/crypto/keys'
import type { Connection, Libp2p } from '@libp2p/interface'
import { mplex } from '@libp2p/mplex'
import { tcp } from '@libp2p/tcp'
import { multiaddr } from '@multiformats/multiaddr'
import { createLibp2p } from 'libp2p'
import { toHex } from '../base/bytes.ts'
import { CrewError, messageOf } from '../base/errors.ts'
import { limits } from '../base/limits.ts'
import { type Endpoint, endpointIn, formatEndpoint, isLoopback, listenAddress } from './address.ts'
import { encryption } from './encryption.ts'

export type Muxer = 'yamux' | 'mplex'

const muxerFactories = {
  // A larger window would outgrow the stream's read buffer, and libp2p would reset it.
  yamux: () =>
    yamux({
      enableKeepAlive: false,
      streamOptions: {
        initialStreamWindowSize: limits.blobWindowBytes,
        maxStreamWindowSize: limits.blobWindowBytes,
      },
    }),
  mplex: () =>
    mplex({
      disconnectThreshold: Number.MAX_SAFE_INTEGER,
      maxUnprocessedMessageQueueSize: 4 * limits.frameBytes,
    }),
}

export interface NodeOptions {
  seed: Uint8Array
  listen: Endpoint
  /** In order of preference. */
  muxers: Muxer[]
}

export const stationAt = (connection: Connection): string =>
  connection.remotePeer.type === 'Ed25519' ? toHex(connection.remotePeer.publicKey.raw) : ''

/** libp2p, set up for a crew: TCP and Noise, with no discovery, and with liveness and redialling left to us. */
export class Node {
  readonly libp2p: Libp2p
  readonly #listen: Endpoint
  readonly #staysOnLoopback: boolean

  private constructor(libp2p: Libp2p, listen: Endpoint, staysOnLoopback: boolean) {
    this.libp2p = libp2p
    this.#listen = listen
    this.#staysOnLoopback = staysOnLoopback
  }

  /** Not yet listening, so that handlers can be in place first. */
  static async create({ seed, listen, muxers }: NodeOptions): Promise<Node> {
    const address = await listenAddress(listen)
    const libp2p = await createLibp2p({
      start: false,
      privateKey: await generateKeyPairFromSeed('Ed25519', seed),
      addresses: { listen: [address] },
      transports: [tcp()],
      connectionEncrypters: [encryption],
      streamMuxers: muxers.map((muxer) => muxerFactories[muxer]()),
      connectionMonitor: { enabled: false },
      connectionManager: {
        inboundConnectionThreshold: limits.burst,
        maxIncomingPendingConnections: limits.burst,
        maxParallelDials: limits.burst,
      },
    })
    return new Node(libp2p, listen, isLoopback(address))
  }

  async start(): Promise<void> {
    try {
      await this.libp2p.start()
    } catch (cause) {
      const where = formatEndpoint(this.#listen)
      const remedy = 'Choose another with --listen HOST:PORT; port 0 picks a free one.'
      // libp2p folds the system's error into its own message.
      const code = /\bE[A-Z]{4,}\b/.exec(messageOf(cause))?.[0]
      if (code === 'EADDRINUSE')
        throw new CrewError('port-taken', `The port in ${where} is already in use. ${remedy}`)
      const why = code === 'EADDRNOTAVAIL' ? 'this machine has no such address' : (code ?? messageOf(cause))
      throw new CrewError('cannot-listen', `Cannot listen on ${where}: ${why}. ${remedy}`, { cause })
    }
  }

  get addresses(): string[] {
    return this.libp2p.getMultiaddrs().map((address) => address.toString().replace(/\/p2p\/.*/, ''))
  }

  /** With the port that was really bound. */
  get endpoint(): Endpoint {
    return { host: this.#listen.host, port: endpointIn(this.addresses[0] ?? '').port || this.#listen.port }
  }

  /** A new connection to a station, by whichever address answers first. The error says what became of each. */
  async connect(station: string, addresses: string[]): Promise<Connection> {
    const race = new AbortController()
    const deadline = setTimeout(() => race.abort(), limits.dialMs)
    const attempts = addresses.map((address) => this.#dial(station, address, race.signal))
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
        (cause, index) => `${formatEndpoint(endpointIn(addresses[index] ?? ''))} ${explain(cause)}`,
      )
      throw new CrewError('unreachable', outcomes.join('; ') || 'no address is known')
    } finally {
      clearTimeout(deadline)
      race.abort()
    }
  }

  async #dial(station: string, address: string, signal: AbortSignal): Promise<Connection> {
    if (this.#staysOnLoopback && !isLoopback(address)) {
      throw new CrewError('loopback-only', 'was not tried, because this station listens only on loopback')
    }
    // With a peer id in the address, libp2p would try the addresses one after another.
    const connection = await this.libp2p.dial(multiaddr(address), { signal, force: true })
    if (stationAt(connection) === station) return connection
    const wrong = new CrewError('wrong-station', 'is another station')
    connection.abort(wrong)
    throw wrong
  }
}

function explain(error: unknown): string {
  if (error instanceof CrewError) return error.message
  const message = messageOf(error)
  if (message.includes('ECONNREFUSED')) return 'refused the connection'
  return /abort|time/i.test(message) ? 'did not answer' : `failed (${message})`
}
