import { once } from 'node:events'
import { existsSync, readFileSync, realpathSync } from 'node:fs'
import { createConnection, type Socket } from 'node:net'
import { CrewError, codeOf } from '../base/errors.ts'
import { type Contact, homeLayout, resolveHome } from '../base/home.ts'
import { limits } from '../base/limits.ts'
import { lineWriter, readLines } from '../base/rpc.ts'
import { hasGone, Transport } from './transport.ts'

export interface ConnectOptions {
  /** Default: `CREWMESH_HOME`, or `~/.crewmesh`. */
  home?: string | undefined
  /** The folder whose repository calls refer to. Default: the process's own. */
  cwd?: string | undefined
}

function notRunningError(home: string): CrewError {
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
  throw notRunningError(home)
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
  readonly #transport: Transport

  private constructor(socket: Socket) {
    this.#socket = socket
    this.#transport = new Transport(lineWriter(socket, requireRequestSize))
    readLines(socket, (line, content) => this.#transport.receive(JSON.parse(line), content))
    socket.on('error', () => {})
    this.closed = new Promise((resolve) => socket.on('close', () => resolve(this.#transport.disconnected())))
  }

  static async open(options: ConnectOptions): Promise<Connection> {
    const home = resolveHome(options.home)
    const contact = contactFor(home)
    const socket = createConnection(contact.socket)
    await once(socket, 'connect').catch((error) => {
      throw ['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'ENOTSOCK'].includes(codeOf(error) ?? '')
        ? notRunningError(home)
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
      throw isStarting || hasGone(error) ? notRunningError(home) : error
    } finally {
      clearTimeout(deadline)
    }
    return connection
  }

  call<Result>(method: string, input: unknown): Promise<Result> {
    return this.#transport.call(method, input)
  }

  async close(reason = new CrewError('closed', 'The connection was closed.')): Promise<void> {
    this.#transport.beginClose(reason)
    // Calls made in this turn of the event loop are still to be written.
    await new Promise((resolve) => process.nextTick(resolve))
    this.#socket.destroySoon()
    await this.closed
  }
}
