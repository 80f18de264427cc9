import { setMaxListeners } from 'node:events'
import type { Socket } from 'node:net'
import { z } from 'zod'
import { asBuffer } from '../../base/bytes.ts'
import { CrewError, messageOf, stackOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { release } from '../../base/release.ts'
import {
  attachContent,
  detachContent,
  lineWriter,
  type Page,
  type Request,
  type Response,
  readLines,
} from '../../base/rpc.ts'
import { parseInput } from '../kernel/inputs.ts'
import type { OpenReport } from '../kernel/operation.ts'
import { type AnyOperation, authorise, type Caller, type Pages } from '../kernel/operation.ts'
import { operations } from './operations.ts'
import type { Station } from './start-services.ts'

const table = new Map<string, AnyOperation<Station>>(Object.entries(operations))
const helloShape = z.object({ token: z.string(), cwd: z.string().optional() })
const pageShape = z.object({ stream: z.number(), taken: z.number().default(0) })
const rpcCodes: Record<string, number> = {
  'bad-request': -32700,
  'unknown-operation': -32601,
  usage: -32602,
  internal: -32603,
}

/** One client's connection: JSON-RPC 2.0, a message to a line. Streams are pulled a page at a time. */
export class RpcConnection {
  readonly #station: Station
  readonly #send: (response: Response, content?: Uint8Array) => void
  readonly #over = new AbortController()
  /** Ends the calls that are waiting, which need not end the connection. */
  readonly #calls = new AbortController()
  readonly #streams = new Map<number, { pages: Pages<unknown>; cancel: AbortController }>()
  readonly #reports = new Map<string, OpenReport>()
  #hello: z.infer<typeof helloShape> = { token: '' }
  #nextStream = 1

  constructor(station: Station, socket: Socket) {
    this.#station = station
    this.#send = lineWriter(socket)
    setMaxListeners(0, this.#calls.signal)
    socket.on('error', () => {})
    const onExceeded = () => {
      this.#fail(null, new CrewError('too-large', `A request may hold ${limits.requestBytes} bytes.`))
      socket.pause()
      setImmediate(() => socket.destroySoon())
    }
    readLines(socket, (line, content) => void this.#answer(line, content), {
      bytes: limits.requestBytes,
      onExceeded,
    })
  }

  /** Fails every call and stream that is waiting. */
  interrupt(reason: CrewError): void {
    this.#calls.abort(reason)
    for (const { cancel } of this.#streams.values()) cancel.abort(reason)
  }

  async end(): Promise<void> {
    this.#over.abort(
      new CrewError('station-stopped', 'The station was stopped. Start it with `crewmesh start`.'),
    )
    this.#calls.abort(this.#over.signal.reason)
    const streams = [...this.#streams.keys()].map((stream) => this.#closeStream(stream, 0))
    const reports = [...this.#reports.values()].map((report) => report.close({ cutShort: true }))
    await Promise.allSettled([...streams, ...reports])
  }

  async #answer(line: string, content: Buffer | undefined): Promise<void> {
    if (line.trim() === '') return
    let id: Response['id'] | undefined = null
    try {
      const request = parseRequest(line)
      // A request without an id is a notification, which gets no answer.
      id = request.id
      request.params = attachContent(request.params, content)
      const [result = null, resultContent] = detachContent(await this.#call(request))
      if (id !== undefined) this.#send({ jsonrpc: '2.0', id, result }, resultContent)
    } catch (error) {
      if (id !== undefined) this.#fail(id, error)
    }
  }

  #fail(id: Response['id'], error: unknown): void {
    const code = error instanceof CrewError ? error.code : 'internal'
    if (code === 'internal') this.#station.say(`a call failed: ${stackOf(error)}`)
    this.#send({
      jsonrpc: '2.0',
      id,
      error: { code: rpcCodes[code] ?? -32000, message: messageOf(error), data: { code } },
    })
  }

  #call({ method, params = {} }: Request): unknown {
    this.#over.signal.throwIfAborted()
    if (method === 'rpc.hello') this.#hello = parseInput(helloShape, params)
    // The actor is looked up on every call, because a persona's token is revoked when its assignment ends.
    const actor = this.#station.tokens.actorOf(this.#hello.token)
    if (!actor)
      throw new CrewError('bad-token', "This token is not the operator's, nor that of a running assignment.")
    if (method === 'rpc.hello') return { release, pid: process.pid }
    if (method === 'rpc.next' || method === 'rpc.close') {
      const { stream, taken } = parseInput(pageShape, params)
      return method === 'rpc.next' ? this.#nextPage(stream, taken) : this.#closeStream(stream, taken)
    }

    const operation = table.get(method)
    if (!operation) {
      throw new CrewError(
        'unknown-operation',
        `The station (crewmesh ${release}) has no operation "${method}". If crewmesh has been upgraded, run \`crewmesh restart\`.`,
      )
    }
    // Views that have stopped would give wrong answers, such as a PASS without a later REJECT.
    const { viewsFailure } = this.#station.health
    if (viewsFailure && method !== 'status' && method !== 'stop') throw viewsFailure
    this.#station.tokens.countCall(this.#hello.token)
    // The table holds operations of every input type, and this input has just been parsed by this one's
    // schema.
    const input = authorise(this.#station.crew, method, operation, actor, params) as never
    const caller: Caller = {
      actor,
      cwd: this.#hello.cwd,
      signal: this.#calls.signal,
      reports: this.#reports,
      become: this.#become,
    }
    if ('run' in operation) return operation.run(this.#station, input, caller)

    const cancel = new AbortController()
    const stream = this.#nextStream++
    this.#streams.set(stream, {
      cancel,
      pages: operation.pages(this.#station, input, { ...caller, signal: cancel.signal }),
    })
    return { stream }
  }

  readonly #become = (token: string) => {
    this.#hello.token = token
  }

  async #nextPage(stream: number, taken: number): Promise<Page> {
    let page: IteratorResult<unknown[] | Uint8Array> | undefined
    try {
      page = await this.#streams.get(stream)?.pages.next(taken)
    } finally {
      if (!page || page.done) this.#streams.delete(stream)
    }
    if (!page || page.done) return { done: true }
    return page.value instanceof Uint8Array ? { content: asBuffer(page.value) } : { items: page.value }
  }

  async #closeStream(stream: number, taken: number): Promise<void> {
    const open = this.#streams.get(stream)
    if (!open) return
    this.#streams.delete(stream)
    open.cancel.abort(this.#over.signal.reason ?? new CrewError('closed', 'The stream was closed.'))
    // One more step tells the stream how much of its last page was used.
    if (taken > 0) await open.pages.next(taken).catch(() => {})
    await open.pages.return()
  }
}

function parseRequest(line: string): Request {
  try {
    const request = JSON.parse(line)
    if (typeof request.method === 'string') return request
  } catch {}
  throw new CrewError('bad-request', 'Each line must be one JSON-RPC request.')
}
