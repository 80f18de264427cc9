import { type CircuitRelayService, circuitRelayServer, circuitRelayTransport } from '@libp2p/circuit-relay-v2'
import { publicKeyFromRaw } from '@libp2p/crypto/keys'
import {
  type AbortOptions,
  type Connection,
  type ConnectionGater,
  type PeerId,
  serviceCapabilities,
} from '@libp2p/interface'
import { peerIdFromPublicKey } from '@libp2p/peer-id'
import { type Multiaddr, multiaddr } from '@multiformats/multiaddr'
import { fromHex, toHex } from '../../base/bytes.ts'
import { limits } from '../../base/limits.ts'

export const stationOf = (peer: PeerId): string => (peer.type === 'Ed25519' ? toHex(peer.publicKey.raw) : '')
const peerOf = (station: string) => peerIdFromPublicKey(publicKeyFromRaw(fromHex(station)))

export const isRelayed = ({ remoteAddr }: Connection): boolean =>
  remoteAddr.toString().includes('/p2p-circuit')

type Components = Parameters<ReturnType<typeof circuitRelayTransport>>[0]
type Reservation = NonNullable<ReturnType<CircuitRelayService['reservations']['get']>>

/**
 * libp2p's circuit relay, for members only and with no limit of time or bytes. Nobody asks for a reservation: a direct
 * link is one, so none can lapse, or be forgotten when the relay restarts.
 */
export class Relay {
  #neighbours = new Set<string>()
  #server: CircuitRelayService | undefined
  #transport: { dial(address: Multiaddr, options: AbortOptions): Promise<Connection> } | undefined

  readonly gater: ConnectionGater = {
    denyInboundRelayReservation: () => true,
    denyOutboundRelayedConnection: (source) => !this.#neighbours.has(stationOf(source)),
    denyInboundRelayedConnection: (relay) => !this.#neighbours.has(stationOf(relay)),
  }

  readonly transport = (components: Components) => {
    const transport = circuitRelayTransport({ maxInboundStopStreams: limits.burst })(components)
    // It would otherwise ask for one from whoever opens a stream to it.
    Reflect.get(transport, 'reservationStore').hasReservation = () => true
    this.#transport = { dial: (address, options) => components.transportManager.dial(address, options) }
    return transport
  }

  readonly services = {
    relay: (components: Parameters<ReturnType<typeof circuitRelayServer>>[0]) => {
      this.#server = circuitRelayServer({
        maxInboundHopStreams: limits.burst,
        maxOutboundHopStreams: limits.burst,
        maxOutboundStopStreams: limits.burst,
      })(components)
      return this.#server
    },
    // The transport demands identify only to discover relays, and that would tell strangers about this station.
    identify: () => ({ [serviceCapabilities]: ['@libp2p/identify'] }),
  }

  /** The members to which there are direct links. */
  set neighbours(stations: string[]) {
    this.#neighbours = new Set(stations)
    this.#server?.reservations.clear()
    for (const station of stations) {
      const lasting = {
        signal: new AbortController().signal,
        addr: multiaddr(),
        expiry: new Date(limits.longestWaitMs + Date.now()),
      }
      this.#server?.reservations.set(peerOf(station), lasting as Reservation)
    }
  }

  /** Past libp2p's dial queue, which would try the addresses that it remembers first. */
  async dial(relay: string, station: string, signal: AbortSignal): Promise<Connection> {
    if (!this.#transport) throw new Error('the node has not been created')
    return this.#transport.dial(multiaddr(`/p2p/${peerOf(relay)}/p2p-circuit/p2p/${peerOf(station)}`), {
      signal,
    })
  }
}
