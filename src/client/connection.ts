import { once } from 'node:events'
import { existsSync, readFileSync, realpathSync } from 'node:fs'
import { createConnection, type Socket } from 'node:net'
import { CrewError, codeOf } from '../base/errors.ts'
import { type Contact, homeLayout, resolveHome } from '../base/home.ts'
import { limits } from '../base/limits.ts'
import {
  attachContent,
  detachContent,
  lineWriter,
  type Request,
  type Response,
  readLines,
} from '../base/rpc.ts'

export interface ConnectOptions {
  /** Default: `CREWMESH_HOME`, or `~/.crewmesh`. */
  home?: string | undefined
  /** The folder whose repository calls refer to. Default: the process's own. */
  cwd?: string | undefined
}

function absent(home: string): CrewError {
  return existsSync(homeLayout(home).settings)
    ? new CrewError(
        'station-stopped',
        `The station in ${home} is not running. Start it with \`crewmesh start\`.`,
      )
    : new CrewError(
        'no-station',
        `There is no station in ${home}. Run \`crewmesh init\` or \`crewmesh join INVITE\`.`,
      )
}

/** Whether a call failed because the station is stopping or has stopped. */
export const hasGone = (error: unknown): boolean =>
  ['station-stopped', 'outcome-unknown'].includes(codeOf(error) ?? '')

/** Inside an assignment, the persona's token is used whatever home is named: it never falls back to the operator's. */
function contactFor(home: string): Omit<Contact, 'home'> {
  const { CREWMESH_TOKEN: token, CREWMESH_SOCKET: socket = homeLayout(home).socket } = process.env
  if (token !== undefined) return { token, socket }
  try {
    const contact: Contact = JSON.parse(readFileSync(homeLayout(home).contact, 'utf8'))
    if (contact.home === realpathSync(home)) return contact
  } catch (error) {
    if (codeOf(error) === 'EACCES') throw new CrewError('forbidden', `${home} belongs to another user.`)
  }
  throw absent(home)
}

/** The station would hang up on a longer line, and fail every other call with it. */
function requireRequestSize(line: string, content?: Uint8Array): void {
  if (Math.max(Buffer.byteLength(line), content?.length ?? 0) <= limits.requestBytes) return
  throw new CrewError(
    'too-large',
    `A call may hold ${limits.requestBytes} bytes. Send this as a report instead.`,
  )
}

/** JSON-RPC over the station's socket. Calls may overlap. */
export class Connection {
  /** Resolves when the socket has closed, from either end. */
  readonly closed: Promise<void>
  /** Of the station's process. */
  pid = 0
  release = ''
  readonly #socket: Socket
  readonly #send: (request: Request, content?: Uint8Array) => void
  readonly #pending = new Map<
    Response['id'],
    { resolve(result: unknown): void; reject(error: Error): void }
  >()
  #nextId = 1
  #over: CrewError | undefined

  private constructor(socket: Socket) {
    this.#socket = socket
    this.#send = lineWriter(socket, requireRequestSize)
    readLines(socket, (line, content) => this.#settle(JSON.parse(line), content))
    socket.on('error', () => {})
    this.closed = new Promise((resolve) => socket.on('close', () => resolve(this.#abandon())))
  }

  static async open(options: ConnectOptions): Promise<Connection> {
    const home = resolveHome(options.home)
    const contact = contactFor(home)
    const socket = createConnection(contact.socket)
    await once(socket, 'connect').catch((error) => {
      throw ['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'ENOTSOCK'].includes(codeOf(error) ?? '')
        ? absent(home)
        : error
    })
    const connection = new Connection(socket)
    const silent = new CrewError(
      'station-silent',
      `The station in ${home} does not answer. See ${homeLayout(home).logFile}.`,
    )
    const deadline = setTimeout(() => void connection.close(silent), limits.lifecycleMs)
    try {
      const hello = { token: contact.token, cwd: options.cwd ?? process.cwd() }
      const { pid, release } = await connection.call<{ pid: number; release: string }>('rpc.hello', hello)
      Object.assign(connection, { pid, release })
    } catch (error) {
      socket.destroy()
      // For a moment during a start, the new socket is there and the old token is still on file.
      const isStarting = codeOf(error) === 'bad-token' && process.env.CREWMESH_TOKEN === undefined
      throw isStarting || hasGone(error) ? absent(home) : error
    } finally {
      clearTimeout(deadline)
    }
    return connection
  }

  call<Result>(method: string, input: unknown): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#over) throw this.#over
      const id = this.#nextId++
      const [params, content] = detachContent(input)
      this.#send({ jsonrpc: '2.0', id, method, params }, content)
      this.#pending.set(id, { resolve, reject })
    })
  }

  async close(why = new CrewError('closed', 'The connection was closed.')): Promise<void> {
    this.#over ??= why
    // Calls made in this turn of the event loop are still to be written.
    await new Promise((resolve) => process.nextTick(resolve))
    this.#socket.destroySoon()
    await this.closed
  }

  #settle({ id, result, error }: Response, content: Buffer | undefined): void {
    const failure = error && new CrewError(error.data.code, error.message)
    // An error that answers no call is the station saying why it will hang up.
    if (id === null) this.#over ??= failure
    const call = this.#pending.get(id)
    this.#pending.delete(id)
    if (failure) call?.reject(failure)
    else call?.resolve(attachContent(result, content))
  }

  #abandon(): void {
    const lost =
      'The station went away before it answered, so a write may or may not count. Start it with `crewmesh start`.'
    for (const { reject } of this.#pending.values())
      reject(this.#over ?? new CrewError('outcome-unknown', lost))
    this.#pending.clear()
    this.#over ??= new CrewError(
      'station-stopped',
      'The station has stopped. Start it with `crewmesh start`, and connect again.',
    )
  }
}
