import multicastDns from 'multicast-dns'
import { sha256 } from '../base/bytes.ts'
import { addressOf } from './address.ts'

export interface LanOptions {
  crew(): string
  self: string
  port: number
  onFound(station: string): void
  onError(error: Error): void
}

/**
 * Finds a missing member on the local network by mDNS. The name that is queried is a hash of the crew's id
 * and the station's, so only members can tell which station it means.
 */
export class Lan {
  readonly #options: LanOptions
  readonly #asked = new Map<string, string>()
  readonly #found = new Map<string, string>()
  readonly #socket = multicastDns()

  constructor(options: LanOptions) {
    this.#options = options
    this.#socket.on('error', options.onError)
    this.#socket.on('query', ({ questions = [] }) => {
      const name = this.#nameOf(options.self)
      if (questions.some((question) => question.name === name))
        this.#socket.respond(
          [{ name, type: 'SRV', ttl: 10, data: { target: name, port: options.port } }],
          () => {},
        )
    })
    this.#socket.on('response', ({ answers = [] }, { address: host }) => {
      for (const answer of answers) {
        const station = this.#asked.get(answer.name)
        // Only the sender's own address is used. The Noise handshake will prove which station is there.
        const address = answer.type === 'SRV' && addressOf({ host, port: answer.data.port })
        if (!station || !address || this.#found.get(station) === address) continue
        this.#found.set(station, address)
        options.onFound(station)
      }
    })
  }

  /** Returns the address that a station last answered from, and sends a new query for the next dial. */
  lookFor(station: string): string[] {
    const name = this.#nameOf(station)
    this.#asked.set(name, station)
    this.#socket.query([{ name, type: 'SRV' }], () => {})
    return [this.#found.get(station) ?? []].flat()
  }

  close(): void {
    this.#socket.destroy()
  }

  #nameOf(station: string): string {
    return `${sha256(`${this.#options.crew()}/${station}`).slice(0, 32)}._crewmesh._tcp.local`
  }
}
