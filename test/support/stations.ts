import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join as joinPath } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { type Client, connect, init, join, start, stop } from '../../src/client/index.ts'

export const loopback = '127.0.0.1:0'

/** A folder that is removed when the test ends, after the stations made later than it have stopped. */
export function temporaryFolder(): string {
  const folder = realpathSync(mkdtempSync(joinPath(tmpdir(), 'crewmesh-')))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }))
  return folder
}

/** A real station process in a temporary home, on loopback. It is stopped when the test ends. */
export class TestStation {
  readonly name: string
  readonly home: string
  pid = 0
  /** Stands outside any repository. Replaced at each start. */
  client!: Client

  constructor(name: string, home = joinPath(temporaryFolder(), name)) {
    this.name = name
    this.home = home
    onTestFinished(async () => {
      this.signal('SIGCONT')
      await this.stop()
    })
  }

  async found(): Promise<this> {
    return this.#attach(await init({ home: this.home, station: this.name, crew: 'test', listen: loopback }))
  }

  async join(inviter: TestStation, options: { admin?: boolean } = {}): Promise<this> {
    const { invite } = await inviter.client.invite(options)
    return this.#attach(await join({ home: this.home, station: this.name, invite, listen: loopback }))
  }

  async start(options: { listen?: string } = {}): Promise<this> {
    return this.#attach(await start({ home: this.home, ...options }))
  }

  async stop(): Promise<void> {
    await stop({ home: this.home }).catch((error) => {
      if (error.code !== 'no-station') throw error
    })
    this.pid = 0
  }

  /** SIGKILL. Resolves once the station no longer answers. */
  async kill(): Promise<void> {
    this.signal('SIGKILL')
    this.pid = 0
    await expect.poll(() => this.client.status().catch((error) => error.code)).toBe('station-stopped')
  }

  signal(signal: NodeJS.Signals): void {
    try {
      if (this.pid) process.kill(this.pid, signal)
    } catch {
      // The test has stopped it by other means.
    }
  }

  async #attach({ pid }: { pid: number }): Promise<this> {
    this.pid = pid
    this.client = await connect({ home: this.home, cwd: '/' })
    return this
  }
}

/** The first founds the crew and invites the others. Resolves once all see each other and hold the same records. */
export async function startCrew<const Names extends string[]>(...names: Names) {
  const [founder, ...others] = names.map((name) => new TestStation(name)) as [TestStation, ...TestStation[]]
  await founder.found()
  await Promise.all(others.map((station) => station.join(founder)))
  await converged(founder, ...others)
  return [founder, ...others] as { [Index in keyof Names]: TestStation }
}

/** Waits until these stations are linked to each other and count the same records. */
export async function converged(...stations: TestStation[]): Promise<void> {
  await expect
    .poll(async () => {
      const statuses = await Promise.all(stations.map(({ client }) => client.status()))
      const seesAll = statuses.every((status) =>
        statuses.every(({ stationId }) =>
          status.stations.some(({ id, online }) => id === stationId && online),
        ),
      )
      return { seesAll, digests: new Set(statuses.map(({ digest }) => digest)).size }
    })
    .toEqual({ seesAll: true, digests: 1 })
}

export async function bytesOf(chunks: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const all = []
  for await (const chunk of chunks) all.push(chunk)
  return Buffer.concat(all)
}
