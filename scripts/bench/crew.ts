import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join as joinPath } from 'node:path'
import { fileURLToPath } from 'node:url'
import { type Client, connect, init, join, start, stop } from 'crewmesh'

export interface BenchStation {
  name: string
  home: string
  client: Client
}

const listen = '127.0.0.1:0'

/** Real stations with default settings, on loopback, in a folder that is removed afterwards. */
export class BenchCrew {
  readonly folder = mkdtempSync(joinPath(tmpdir(), 'crewmesh-bench-'))
  readonly #stations: BenchStation[] = []

  /** The first founds the crew. */
  async add(name: string): Promise<BenchStation> {
    const home = joinPath(this.folder, name)
    const [founder] = this.#stations
    if (founder) await join({ home, listen, station: name, invite: (await founder.client.invite()).invite })
    else await init({ home, listen, station: name })
    const station = { name, home, client: await connect({ home, cwd: this.folder }) }
    this.#stations.push(station)
    return station
  }

  async start(station: BenchStation): Promise<void> {
    await start({ home: station.home })
    station.client = await connect({ home: station.home, cwd: this.folder })
  }

  async close(): Promise<void> {
    for (const { home } of this.#stations) await stop({ home })
    rmSync(this.folder, { recursive: true })
  }
}

export async function withCrew<T>(use: (crew: BenchCrew) => Promise<T>): Promise<T> {
  const crew = new BenchCrew()
  try {
    return await use(crew)
  } finally {
    await crew.close()
  }
}

export const bin = fileURLToPath(new URL('../../bin/crewmesh.js', import.meta.url))

/** Runs the real executable, with an empty environment, and gives back what it printed. */
export const runCommand = ({ home }: BenchStation, args: string[], cwd = '/'): string =>
  execFileSync(process.execPath, [bin, '--home', home, ...args], { cwd, env: {}, encoding: 'utf8' })
