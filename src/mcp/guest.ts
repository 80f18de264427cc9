import { EventEmitter } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { codeOf } from '../base/errors.ts'
import { limits } from '../base/limits.ts'
import { Connection } from '../client/connection.ts'
import { callStation, emptyToolset, type ToolProvider, type Toolset } from './tool-provider.ts'
import { cachedToolset, cacheToolset } from './toolset-cache.ts'

/** A guest's place in the crew, taken again whenever its station comes back. Emits `mail` when some may be unread. */
export class GuestSession extends EventEmitter<{ mail: [] }> implements ToolProvider {
  onToolsChanged?: () => void
  readonly #home: string
  readonly #requestedName: string
  readonly #closed = new AbortController()
  #name: string | undefined
  #joined: Promise<Connection> | undefined
  #opened: Connection | undefined
  #toolset: Toolset

  private constructor(home: string, requestedName: string, toolset: Toolset) {
    super()
    this.#home = home
    this.#requestedName = requestedName
    this.#toolset = toolset
  }

  /** Opens without a station too. Only a name that no station would take is an error. */
  static async open(home: string, requestedName: string): Promise<GuestSession> {
    const guest = new GuestSession(home, requestedName, await cachedToolset(home))
    const joined = guest.connection().catch((error) => {
      if (codeOf(error) === 'usage') throw error
    })
    await Promise.race([joined, delay(limits.windowOpenMs, undefined, { ref: false })])
    void guest.#stayJoined()
    return guest
  }

  async toolset(): Promise<Toolset> {
    return this.#toolset
  }

  connection(): Promise<Connection> {
    this.#joined ??= this.#join().catch((error) => {
      // The station has the last word on this, and will not change it.
      if (codeOf(error) === 'summoned') this.#setToolset(emptyToolset)
      else this.#joined = undefined
      throw error
    })
    return this.#joined
  }

  /** Nothing is marked as read. Empty while the station is away. */
  unread(): Promise<{ id: string; from: string }[]> {
    return this.connection()
      .then((connection) => callStation(connection, 'guestMail', {}))
      .catch(() => [])
  }

  async close(): Promise<void> {
    this.#closed.abort()
    await this.#opened?.close()
  }

  async #join(): Promise<Connection> {
    const connection = await Connection.open({ home: this.#home })
    this.#opened = connection
    try {
      this.#closed.signal.throwIfAborted()
      const request = { name: this.#requestedName, formerName: this.#name, pid: process.pid }
      this.#name = (await callStation(connection, 'guestJoin', request)).name
      this.#setToolset(await callStation(connection, 'tools', {}))
    } catch (error) {
      await connection.close()
      throw error
    }
    await cacheToolset(this.#home, this.#toolset)
    void connection.closed.then(() => {
      this.#joined = undefined
    })
    return connection
  }

  #setToolset(toolset: Toolset): void {
    const hasChanged = !isDeepStrictEqual(toolset.tools, this.#toolset.tools)
    this.#toolset = toolset
    if (hasChanged) this.onToolsChanged?.()
  }

  /** Rejoins unasked, since mail can be addressed only to a window that is in the roster. */
  async #stayJoined(): Promise<void> {
    const { signal } = this.#closed
    while (!signal.aborted) {
      // The next tool call meets the same failure, and reports it.
      await this.#watchMail().catch(() => {})
      await delay(limits.windowRetryMs, undefined, { signal }).catch(() => {})
    }
  }

  async #watchMail(): Promise<never> {
    const connection = await this.connection()
    let besides: string[] = []
    while (true) {
      besides = (await callStation(connection, 'guestMail', { besides })).map(({ id }) => id)
      this.emit('mail')
    }
  }
}
