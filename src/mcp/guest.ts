import { EventEmitter } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { codeOf } from '../base/errors.ts'
import { limits } from '../base/limits.ts'
import { Connection } from '../client/connection.ts'
import { callStation, emptyToolset, type ToolProvider, type Toolset } from './tool-provider.ts'
import { cachedToolset, cacheToolset } from './toolset-cache.ts'

/**
 * A guest's membership of the crew. It rejoins whenever the station comes back, and emits `mail` when there
 * may be unread mail.
 */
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

  /** Opens the session even if no station is running. Rejects only if the station finds the name invalid. */
  static async open(home: string, requestedName: string): Promise<GuestSession> {
    const guest = new GuestSession(home, requestedName, await cachedToolset(home))
    const joined = guest.connection().catch((error) => {
      if (codeOf(error) === 'usage') throw error
    })
    await Promise.race([joined, delay(limits.guestOpenMs, undefined, { ref: false })])
    void guest.#stayJoined()
    return guest
  }

  async toolset(): Promise<Toolset> {
    return this.#toolset
  }

  connection(): Promise<Connection> {
    this.#joined ??= this.#join().catch((error) => {
      // The station will always refuse a summoned agent, so the rejection is kept and no tools are listed.
      if (codeOf(error) === 'summoned') this.#setToolset(emptyToolset)
      else this.#joined = undefined
      throw error
    })
    return this.#joined
  }

  /** Lists unread mail without marking it as read. The list is empty while the station is stopped. */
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

  /** Rejoins without waiting for a tool call, since mail can be addressed only to a guest in the roster. */
  async #stayJoined(): Promise<void> {
    const { signal } = this.#closed
    while (!signal.aborted) {
      // A failure is ignored here, because the next tool call meets the same failure and reports it.
      await this.#watchMail().catch(() => {})
      await delay(limits.guestRetryMs, undefined, { signal }).catch(() => {})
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
