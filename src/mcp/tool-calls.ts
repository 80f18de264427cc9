import { randomUUID } from 'node:crypto'
import { messageOf } from '../base/errors.ts'
import { limits } from '../base/limits.ts'
import { ask, type Seat } from './tool-provider.ts'

type RequestId = string | number

/** The station counts what these tools say as read, and does not say it again. */
const toolsThatRead = ['inbox', 'wait']

/** Runs tool calls. What a cancelled one had read is not dropped with its answer, but goes along with the next. */
export class Calls {
  readonly #seat: Seat
  /** A cancellation can cross its answer on the way, and the client then ignores that answer. */
  readonly #lately = new Map<RequestId, string[]>()
  readonly #owed: string[] = []

  constructor(seat: Seat) {
    this.#seat = seat
  }

  async answer(id: RequestId, name: string, args: Record<string, unknown> | undefined, signal: AbortSignal) {
    const { text, isError } = await this.#call(name, args, signal).then(
      ({ text }) => ({ text, isError: false }),
      (error) => ({ text: messageOf(error), isError: true }),
    )
    const owed = this.#owed.splice(0)
    const read = !isError && toolsThatRead.includes(name) ? [...owed, text] : owed
    if (read.length > 0) this.#remember(id, read)
    if (signal.aborted) this.noteCancelled(id)
    const texts = [...owed.map((earlier) => `From an earlier call that was cancelled:\n${earlier}`), text]
    return {
      content: texts.map((one) => ({ type: 'text' as const, text: one })),
      ...(isError && { isError }),
    }
  }

  noteCancelled(id: RequestId): void {
    this.#owed.push(...(this.#lately.get(id) ?? []))
    this.#lately.delete(id)
  }

  #remember(id: RequestId, read: string[]): void {
    this.#lately.set(id, read)
    for (const old of [...this.#lately.keys()].slice(0, -limits.keptToolAnswers)) this.#lately.delete(old)
  }

  async #call(name: string, args: Record<string, unknown> | undefined, signal: AbortSignal) {
    const connection = await this.#seat.connection()
    signal.throwIfAborted()
    const call = randomUUID()
    // A `wait` left running would take the result that should now come as mail.
    signal.addEventListener('abort', () => void ask(connection, 'toolCancel', { call }).catch(() => {}))
    return ask(connection, 'toolCall', { name, arguments: args, call })
  }
}
