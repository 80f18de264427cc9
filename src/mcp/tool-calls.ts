import { randomUUID } from 'node:crypto'
import { messageOf } from '../base/errors.ts'
import { limits } from '../base/limits.ts'
import { callStation, type ToolProvider } from './tool-provider.ts'

type RequestId = string | number

/** The station marks what these tools return as read, and does not return it again. */
const toolsThatRead = ['inbox', 'wait']

/**
 * Runs tool calls. If a call is cancelled after reading mail or a result, that text goes out with the next
 * answer, so that it is not lost.
 */
export class ToolCallRunner {
  readonly #provider: ToolProvider
  /**
   * What recent calls have read. A cancellation can arrive after the answer, which the client then ignores.
   */
  readonly #recentlyRead = new Map<RequestId, string[]>()
  readonly #undelivered: string[] = []

  constructor(provider: ToolProvider) {
    this.#provider = provider
  }

  async answer(id: RequestId, name: string, args: Record<string, unknown> | undefined, signal: AbortSignal) {
    const { text, isError } = await this.#call(name, args, signal).then(
      ({ text }) => ({ text, isError: false }),
      (error) => ({ text: messageOf(error), isError: true }),
    )
    const undelivered = this.#undelivered.splice(0)
    const read = !isError && toolsThatRead.includes(name) ? [...undelivered, text] : undelivered
    if (read.length > 0) this.#remember(id, read)
    if (signal.aborted) this.noteCancelled(id)
    const texts = [
      ...undelivered.map((earlier) => `From an earlier call that was cancelled:\n${earlier}`),
      text,
    ]
    return {
      content: texts.map((one) => ({ type: 'text' as const, text: one })),
      ...(isError && { isError }),
    }
  }

  noteCancelled(id: RequestId): void {
    this.#undelivered.push(...(this.#recentlyRead.get(id) ?? []))
    this.#recentlyRead.delete(id)
  }

  #remember(id: RequestId, read: string[]): void {
    this.#recentlyRead.set(id, read)
    for (const old of [...this.#recentlyRead.keys()].slice(0, -limits.keptToolAnswers))
      this.#recentlyRead.delete(old)
  }

  async #call(name: string, args: Record<string, unknown> | undefined, signal: AbortSignal) {
    const connection = await this.#provider.connection()
    signal.throwIfAborted()
    const call = randomUUID()
    // The station must cancel too, or a `wait` left running would take a result that should come as mail.
    signal.addEventListener(
      'abort',
      () => void callStation(connection, 'toolCancel', { call }).catch(() => {}),
    )
    return callStation(connection, 'toolCall', { name, arguments: args, call })
  }
}
