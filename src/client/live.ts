import { setTimeout as delay } from 'node:timers/promises'
import { CrewError } from '../base/errors.ts'
import { limits } from '../base/limits.ts'
import { type Client, connect } from './connect.ts'
import { hasGone } from './transport.ts'
import type { Output } from './types.ts'

export type Overview = Output<'followOverview'>

/** Follows the station's overview, and reconnects whenever the station comes back. */
export class LiveConnection {
  /** Undefined while there is no connection to the station. */
  client: Client | undefined
  /** The latest overview. It is kept while the station is stopped. */
  overview: Overview | undefined

  get isDisconnected(): boolean {
    return this.overview !== undefined && !this.client
  }

  requireClient(): Client {
    if (this.client) return this.client
    throw new CrewError('station-stopped', 'The station is not running. Start it with `crewmesh start`.')
  }

  /**
   * Follows the overview until the signal aborts, calling `onChange` at each overview and each disconnection.
   * Rejects on any error other than the station having stopped.
   */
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
