import { CrewError, codeOf, receivedError } from '../base/errors.ts'
import { attachContent, detachContent, type Request, type Response } from '../base/rpc.ts'

/** Writes one request, and any bytes that go with it. If it throws, only that call fails. */
type Send = (request: Request, content?: Uint8Array) => void

/** Whether a call failed because the station is stopping or has stopped. */
export const hasGone = (error: unknown): boolean =>
  ['station-stopped', 'outcome-unknown'].includes(codeOf(error) ?? '')

/**
 * Matches JSON-RPC responses to calls, which may overlap. It uses nothing of Node's: its owner carries the
 * messages, and reports each response to `receive` and the end of the connection to `disconnected`.
 */
export class Transport {
  readonly #send: Send
  readonly #pending = new Map<
    Response['id'],
    { resolve(result: unknown): void; reject(error: Error): void }
  >()
  #nextId = 1
  /** Why the connection is ending or has ended. Once this is set, every new call rejects with it. */
  #closeReason: CrewError | undefined

  constructor(send: Send) {
    this.#send = send
  }

  call<Result>(method: string, input: unknown): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#closeReason) throw this.#closeReason
      const id = this.#nextId++
      const [params, content] = detachContent(input)
      this.#send({ jsonrpc: '2.0', id, method, params }, content)
      this.#pending.set(id, { resolve, reject })
    })
  }

  receive({ id, result, error }: Response, content?: Buffer): void {
    const failure = error && receivedError(error.data.code, error.message)
    // An error that answers no call is the station saying why it will hang up.
    if (id === null) this.#closeReason ??= failure
    const call = this.#pending.get(id)
    this.#pending.delete(id)
    if (failure) call?.reject(failure)
    else call?.resolve(attachContent(result, content))
  }

  /** Refuses new calls. Pending calls can still be answered until `disconnected`. */
  beginClose(reason: CrewError): void {
    this.#closeReason ??= reason
  }

  /** Rejects every pending call, and every later one. */
  disconnected(): void {
    const lost =
      'The station went away before it answered, so a write may or may not count. Start it with `crewmesh start`.'
    for (const { reject } of this.#pending.values())
      reject(this.#closeReason ?? new CrewError('outcome-unknown', lost))
    this.#pending.clear()
    this.#closeReason ??= new CrewError(
      'station-stopped',
      'The station has stopped. Start it with `crewmesh start`, and connect again.',
    )
  }
}
