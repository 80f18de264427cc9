// Relies on three internals of @libp2p/circuit-relay-v2. test/mesh/reach.test.ts exercises the relay.
// - The server finds a circuit's destination in its `reservations` map, and reads only `signal` and `limit`
//   from the entry. If it stops using that map, it refuses every circuit.
// - The transport has a `reservationStore` with `hasReservation`. Without the store, creating a node throws.
// - libp2p checks the transport's dependency on identify only by its capability name. If the transport comes
//   to need the real service, a node fails to start or to relay.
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
 * libp2p's circuit relay, for members only and with no limit of time or bytes. A direct link counts as a
 * reservation and none is ever requested, so none can expire or be lost when the relay restarts.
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
    // Without this, the transport would request a reservation from every relay that opens a circuit to it.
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
    // A stub. The transport needs identify only to discover relays, and the real service would describe
    // this station to strangers.
    identify: () => ({ [serviceCapabilities]: ['@libp2p/identify'] }),
  }

  /** Sets the members that have direct links to this station, and gives each a reservation. */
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

  /** Bypasses libp2p's dial queue, which would first try the addresses that it remembers for the station. */
  async dial(relay: string, station: string, signal: AbortSignal): Promise<Connection> {
    if (!this.#transport) throw new Error('the node has not been created')
    return this.#transport.dial(multiaddr(`/p2p/${peerOf(relay)}/p2p-circuit/p2p/${peerOf(station)}`), {
      signal,
    })
  }
}
