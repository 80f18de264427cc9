import { release } from '../base/release.ts'
import { type Client, connect } from '../client/connect.ts'
import type { Line } from '../output/model/lines.ts'
import { OutputStream } from '../output/terminal/output-stream.ts'

export const exitStatus = { done: 0, failed: 1, usage: 2, rejected: 3, interrupted: 130 } as const

/** One run of the executable. It holds the connection to the station, and decides where and how to print. */
export class Invocation {
  /** Whether --json was given. It is read before parsing, so that a usage error can be JSON too. */
  readonly json: boolean
  /** The first word that is not a global option. */
  readonly firstWord: string | undefined
  readonly out = new OutputStream('stdout')
  readonly err = new OutputStream('stderr')
  home: string | undefined
  #client: Client | undefined

  constructor(args: string[]) {
    this.json = args.find((word) => word === '--json' || word === '--') === '--json'
    this.firstWord = args.find(
      (word, at) => !/^--(json$|home$|home=)/.test(word) && args[at - 1] !== '--home',
    )
  }

  /**
   * The stream for output that people watch live. With --json it is stderr, since stdout holds the result.
   */
  get liveOutput(): OutputStream {
    return this.json ? this.err : this.out
  }

  async connect(): Promise<Client> {
    if (this.#client) return this.#client
    this.#client = await connect({ home: this.home })
    const { stationRelease } = this.#client
    if (stationRelease !== release)
      await this.note(
        `This is crewmesh ${release}, and the station is running ${stationRelease}. Run \`crewmesh restart\`.`,
      )
    return this.#client
  }

  async disconnect(): Promise<void> {
    await this.#client?.close()
  }

  /** Prints a result: the value itself with --json, and otherwise these lines. */
  async show(value: unknown, forPeople: () => Line[] | Promise<Line[]>): Promise<void> {
    await (this.json ? this.out.json(value) : this.out.print(await forPeople()))
  }

  /** Prints progress or advice, which is no part of the result. */
  note(...lines: Line[]): Promise<void> {
    return this.err.print(lines)
  }

  /** Sets the exit status. Call it before printing, so that the status is set even if the pipe has closed. */
  endAs(outcome: keyof typeof exitStatus): void {
    process.exitCode = exitStatus[outcome]
  }
}
