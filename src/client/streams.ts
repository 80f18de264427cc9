import { codeOf } from '../base/errors.ts'
import type { Page } from '../base/rpc.ts'
import type { Transport } from './transport.ts'

type Caller = Pick<Transport, 'call'>

interface OpenStream {
  opening: Promise<{ stream: number }>
  /** Items of the latest page that have been handed to the reader. */
  taken: number
}

/**
 * The streams of one connection. Each page is requested only when the previous one is used up, so nothing
 * piles up behind a slow reader.
 */
export class Streams {
  readonly #connection: Caller
  readonly #open = new Set<OpenStream>()

  constructor(connection: Caller) {
    this.#connection = connection
  }

  /** Opens the stream now and not at its first read, so that it sees the effects of every later call. */
  open(method: string, params: unknown): AsyncGenerator<unknown> {
    const opening = this.#connection.call<{ stream: number }>(method, params)
    // If opening fails, the reader gets the error from `#items`, so it must not count as unhandled here.
    opening.catch(() => {})
    const opened: OpenStream = { opening, taken: 0 }
    this.#open.add(opened)
    const items = this.#items(opened)
    // A generator's own `return` waits for a pending page, which may never come, so the stream is closed
    // first.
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
      // `closed` means that the caller closed the client or the stream, which ends the stream normally.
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
