import { setTimeout as delay } from 'node:timers/promises'
import { CrewError } from '../base/errors.ts'
import { limits } from '../base/limits.ts'
import { type Client, connect } from './connect.ts'
import { hasGone } from './transport.ts'
import type { Output } from './types.ts'

export type Overview = Output<'followOverview'>

/** The connection to the station, which is made again whenever the station comes back. */
export class LiveConnection {
  /** Undefined while the station is away. */
  client: Client | undefined
  /** The last that was heard. */
  overview: Overview | undefined

  get isDisconnected(): boolean {
    return this.overview !== undefined && !this.client
  }

  requireClient(): Client {
    if (this.client) return this.client
    throw new CrewError('station-stopped', 'The station is not running. Start it with `crewmesh start`.')
  }

  /** Resolves once the signal has aborted, and rejects if the station refuses. */
  async stayConnected(home: string | undefined, onChange: () => void, signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', () => void this.client?.close())
    while (!signal.aborted) {
      try {
        this.client = await connect({ home })
        if (signal.aborted) return
        for await (const overview of this.client.followOverview()) {
          this.overview = overview
          onChange()
        }
      } catch (error) {
        if (!hasGone(error)) throw error
      } finally {
        const lost = this.client
        this.client = undefined
        if (lost) await lost.close().then(onChange)
      }
      await delay(limits.reconnectMs, undefined, { signal }).catch(() => {})
    }
  }
}
