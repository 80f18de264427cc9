import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { type Client, connect } from '../../client/connect.ts'
import { stop } from '../../client/lifecycle.ts'
import { accent, faint, type Line, strong } from '../../output/model/lines.ts'
import type { OutputStream } from '../../output/terminal/output-stream.ts'

type Launch = (options: { home: string }) => Promise<{ pid: number }>

/** Owns the demo's folder, stations and clients, so that all can be removed however the demo ends. */
export class DemoEnvironment {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'crewmesh-demo-')))
  readonly repository = join(this.folder, 'shop')
  readonly signal: AbortSignal
  readonly #output: OutputStream
  readonly #launches: Promise<unknown>[] = []
  readonly #pids = new Map<string, number>()
  readonly #clients: Client[] = []

  constructor(output: OutputStream, signal: AbortSignal) {
    this.#output = output
    this.signal = signal
    // Closing the clients ends any call that the scenario is waiting for.
    signal.addEventListener('abort', () => void this.#disconnect())
    // The stations and git inherit this environment, which must not point at the user's files or settings.
    for (const name of Object.keys(process.env))
      if (/^(CREWMESH|GIT|XDG)_/.test(name)) delete process.env[name]
    Object.assign(process.env, { HOME: this.folder, TMPDIR: this.folder, GIT_CONFIG_NOSYSTEM: '1' })
  }

  say(...lines: Line[]): Promise<void> {
    this.signal.throwIfAborted()
    return this.#output.print(lines)
  }

  heading(text: string): Promise<void> {
    return this.say('', strong(text))
  }

  /** Prints the command that a user would type to do the scenario's next step. */
  showCommand(station: string, command: string): Promise<void> {
    return this.say([faint(`${station}$ `.padEnd(10)), accent(command)])
  }

  /** Brings a station up, and connects to it from inside the repository. */
  async launch(station: string, launch: Launch): Promise<Client> {
    this.signal.throwIfAborted()
    const home = join(this.folder, station)
    const launched = launch({ home }).then(({ pid }) => this.#pids.set(station, pid))
    this.#launches.push(launched)
    await launched
    const client = await connect({ home, cwd: this.repository })
    this.#clients.push(client)
    this.signal.throwIfAborted()
    return client
  }

  async stop(station: string): Promise<void> {
    await stop({ home: join(this.folder, station) })
    this.#pids.delete(station)
  }

  async cleanUp(): Promise<void> {
    // A station that is still starting can be stopped only once it has started.
    await Promise.allSettled(this.#launches)
    await Promise.allSettled(
      [...this.#pids].map(([station, pid]) => this.stop(station).catch(() => process.kill(pid, 'SIGKILL'))),
    )
    await this.#disconnect()
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 })
  }

  async #disconnect(): Promise<void> {
    await Promise.allSettled(this.#clients.map((client) => client.close()))
  }
}
