import { EventEmitter } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { codeOf } from '../base/errors.ts'
import { limits } from '../base/limits.ts'
import { Connection } from '../client/connection.ts'
import { ask, noOffer, type Offer, type Seat } from './tool-provider.ts'
import { keepOffer, lastOffer } from './toolset-cache.ts'

/** A guest's place in the crew, taken again whenever its station comes back. Emits `mail` when some may be unread. */
export class Window extends EventEmitter<{ mail: [] }> implements Seat {
  onOfferChanged?: () => void
  readonly #home: string
  readonly #wanted: string
  readonly #closed = new AbortController()
  #name: string | undefined
  #joined: Promise<Connection> | undefined
  #opened: Connection | undefined
  #offer: Offer

  private constructor(home: string, wanted: string, offer: Offer) {
    super()
    this.#home = home
    this.#wanted = wanted
    this.#offer = offer
  }

  /** Opens without a station too. Only a name that no station would take is an error. */
  static async open(home: string, wanted: string): Promise<Window> {
    const window = new Window(home, wanted, await lastOffer(home))
    const joined = window.connection().catch((error) => {
      if (codeOf(error) === 'usage') throw error
    })
    await Promise.race([joined, delay(limits.windowOpenMs, undefined, { ref: false })])
    void window.#stay()
    return window
  }

  async offer(): Promise<Offer> {
    return this.#offer
  }

  connection(): Promise<Connection> {
    this.#joined ??= this.#join().catch((error) => {
      // The station has the last word on this, and will not change it.
      if (codeOf(error) === 'summoned') this.#setOffer(noOffer)
      else this.#joined = undefined
      throw error
    })
    return this.#joined
  }

  /** Nothing is marked as read. Empty while the station is away. */
  unread(): Promise<{ id: string; from: string }[]> {
    return this.connection()
      .then((connection) => ask(connection, 'guestMail', {}))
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
      const asked = { name: this.#wanted, formerName: this.#name, pid: process.pid }
      this.#name = (await ask(connection, 'guestJoin', asked)).name
      this.#setOffer(await ask(connection, 'tools', {}))
    } catch (error) {
      await connection.close()
      throw error
    }
    await keepOffer(this.#home, this.#offer)
    void connection.closed.then(() => {
      this.#joined = undefined
    })
    return connection
  }

  #setOffer(offer: Offer): void {
    const hasChanged = !isDeepStrictEqual(offer.tools, this.#offer.tools)
    this.#offer = offer
    if (hasChanged) this.onOfferChanged?.()
  }

  /** Rejoins unasked, since mail can be addressed only to a window that is in the roster. */
  async #stay(): Promise<void> {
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
      besides = (await ask(connection, 'guestMail', { besides })).map(({ id }) => id)
      this.emit('mail')
    }
  }
}
