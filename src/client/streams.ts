import { codeOf } from '../base/errors.ts'
import type { Page } from '../base/rpc.ts'
import type { Transport } from './transport.ts'

type Caller = Pick<Transport, 'call'>

interface OpenStream {
  opening: Promise<{ stream: number }>
  /** Items of the latest page that have been handed to the reader. */
  taken: number
}

/** The streams of one connection. Each page is asked for only when the last is used up, so a slow reader costs nothing. */
export class Streams {
  readonly #connection: Caller
  readonly #open = new Set<OpenStream>()

  constructor(connection: Caller) {
    this.#connection = connection
  }

  /** Opens at once rather than at the first item, so that the stream sees what every later call does. */
  open(method: string, params: unknown): AsyncGenerator<unknown> {
    const opening = this.#connection.call<{ stream: number }>(method, params)
    // A refusal is for whoever reads the stream.
    opening.catch(() => {})
    const opened: OpenStream = { opening, taken: 0 }
    this.#open.add(opened)
    const items = this.#items(opened)
    // A generator would leave `return` waiting behind a page that may never come.
    const finish = items.return.bind(items)
    items.return = (value) => this.#close(opened).then(() => finish(value))
    return items
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#open].map((opened) => this.#close(opened)))
  }

  async *#items(opened: OpenStream): AsyncGenerator<unknown> {
    try {
      const { stream } = await opened.opening
      while (this.#open.has(opened)) {
        const next = this.#connection.call<Page>('rpc.next', { stream, taken: opened.taken })
        opened.taken = 0
        const page = await next
        if ('done' in page) return void this.#open.delete(opened)
        for (const item of 'content' in page ? [page.content] : page.items) {
          if (!this.#open.has(opened)) return
          opened.taken++
          yield item
        }
      }
    } catch (error) {
      // Closing the client or the stream ends it; that is no failure.
      if (codeOf(error) !== 'closed') throw error
    } finally {
      await this.#close(opened)
    }
  }

  async #close(opened: OpenStream): Promise<void> {
    if (!this.#open.delete(opened)) return
    await opened.opening
      .then(({ stream }) => this.#connection.call('rpc.close', { stream, taken: opened.taken }))
      .catch(() => {})
  }
}
