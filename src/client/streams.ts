import { codeOf } from '../base/errors.ts'
import type { Page } from '../base/rpc.ts'
import type { Connection } from './connection.ts'

/** The streams of one connection. Each page is asked for only when the last is used up, so a slow reader costs nothing. */
export class Streams {
  readonly #connection: Connection
  readonly #closers = new Set<() => Promise<void>>()

  constructor(connection: Connection) {
    this.#connection = connection
  }

  async *open(method: string, params: unknown): AsyncGenerator<unknown> {
    const { stream } = await this.#connection.call<{ stream: number }>(method, params)
    let taken = 0
    const close = async () => {
      if (this.#closers.delete(close))
        await this.#connection.call('rpc.close', { stream, taken }).catch(() => {})
    }
    this.#closers.add(close)
    try {
      while (this.#closers.has(close)) {
        const next = this.#connection.call<Page>('rpc.next', { stream, taken })
        taken = 0
        const page = await next
        if ('done' in page) return void this.#closers.delete(close)
        for (const item of 'bytes' in page ? [Buffer.from(page.bytes, 'base64')] : page.items) {
          if (!this.#closers.has(close)) return
          taken++
          yield item
        }
      }
    } catch (error) {
      // Closing the client ends its streams; that is no failure.
      if (codeOf(error) !== 'closed') throw error
    } finally {
      await close()
    }
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#closers].map((close) => close()))
  }
}
