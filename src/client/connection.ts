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
  /** Calls refer to the repository that holds this folder. Default: the process's working directory. */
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

/**
 * Finds the station's socket and the token to use. Inside an assignment that is always the persona's token,
 * whatever home is named, so that a persona never acts as the operator.
 */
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

/** Refuses an oversized request here, because the station would hang up and so fail every other call too. */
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
  /** The id of the station's process. */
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
      // While a station starts, its new socket briefly exists beside the old token. That counts as not
      // running.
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
    // Calls made in this turn of the event loop are written on the next tick, so the socket must wait.
    await new Promise((resolve) => process.nextTick(resolve))
    this.#socket.destroySoon()
    await this.closed
  }
}
