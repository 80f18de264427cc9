import { execFile, execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join as joinPath } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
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

  /** A new station: when the founder has admitted it, and when it can query all that the founder had written. */
  addAndCatchUp(name: string): { linked: Promise<void>; caughtUp: Promise<void> } {
    const [founder] = this.#stations as [BenchStation]
    const added = this.add(name)
    const isAdmitted = async () => (await founder.client.status()).stations.some((one) => one.name === name)
    const linked = (async () => {
      while (!(await Promise.race([isAdmitted(), added.then(() => true)]))) await delay(2)
    })()
    const caughtUp = linked.then(async () => {
      // A log arrives in order, so this comes after all the rest.
      await founder.client.message({ to: `operator@${name}`, text: 'welcome' })
      for await (const _ of (await added).client.followInbox()) break
    })
    return { linked, caughtUp }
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

/** The same, without holding up this process. */
export const startCommand = async ({ home }: BenchStation, args: string[]): Promise<string> =>
  (await promisify(execFile)(process.execPath, [bin, '--home', home, ...args], { cwd: '/', env: {} })).stdout

export const sender = (from: BenchStation, to: string) => (text: string) => from.client.message({ to, text })
