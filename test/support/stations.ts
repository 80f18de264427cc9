import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join as joinPath } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished, vi } from 'vitest'
import { homeLayout } from '../../src/base/home.ts'
import { type Client, connect, init, join, start, stop } from '../../src/client/index.ts'

export const loopback = '127.0.0.1:0'

type Cleanup = () => void | Promise<void>
let whenDone: (cleanup: Cleanup) => void = onTestFinished

/** Runs `make` once for a file or suite. The stations and folders that it makes last until all its tests are over. */
export function shared(make: () => Promise<void>): void {
  const cleanups: Cleanup[] = []
  beforeAll(async () => {
    whenDone = (cleanup) => cleanups.unshift(cleanup)
    await make().finally(() => {
      whenDone = onTestFinished
    })
  })
  afterAll(async () => {
    const failures: unknown[] = []
    for (const cleanup of cleanups) await (async () => cleanup())().catch((error) => failures.push(error))
    expect(failures).toEqual([])
  })
}

/** A folder that is removed when the test ends, after the stations made later than it have stopped. */
export function temporaryFolder(): string {
  const folder = realpathSync(mkdtempSync(joinPath(tmpdir(), 'crewmesh-')))
  // A station that is still running may be writing its paper trail there.
  whenDone(() => vi.waitFor(() => rmSync(folder, { recursive: true, force: true }), { timeout: 30_000 }))
  return folder
}

/** A real station process in a temporary home, on loopback. It is stopped when the test ends. */
export class TestStation {
  readonly name: string
  readonly home: string
  pid = 0
  recoveryKey = ''
  /** Stands outside any repository. Replaced at each start. */
  client!: Client

  constructor(name: string, home = joinPath(temporaryFolder(), name)) {
    this.name = name
    this.home = home
    whenDone(async () => {
      this.signal('SIGCONT')
      await this.stop()
      expect(this.logText()).not.toMatch(
        /^\S+ (?:unhandled|crashed|a call failed|a listener failed|while stopping):/m,
      )
    })
  }

  get address(): string {
    return `operator@${this.name}`
  }

  /** The station's own log file. */
  logText(): string {
    const { logFile } = homeLayout(this.home)
    return existsSync(logFile) ? readFileSync(logFile, 'utf8') : ''
  }

  async found(): Promise<this> {
    const founded = await init({ home: this.home, station: this.name, crew: 'test', listen: loopback })
    this.recoveryKey = founded.recoveryKey
    return this.attach(founded)
  }

  async join(inviter: TestStation, options: { admin?: boolean } = {}): Promise<this> {
    return this.accept((await inviter.client.invite(options)).invite)
  }

  async accept(invite: string, more = {}): Promise<this> {
    return this.attach(await join({ home: this.home, station: this.name, invite, listen: loopback, ...more }))
  }

  async start(options: { listen?: string; announce?: string[] } = {}): Promise<this> {
    return this.attach(await start({ home: this.home, ...options }))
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

  async attach({ pid }: { pid: number }): Promise<this> {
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
  // Unlike `expect.poll`, this also works outside a test.
  await vi.waitFor(
    async () => {
      const statuses = await Promise.all(stations.map(({ client }) => client.status()))
      const seesAll = statuses.every((status) =>
        statuses.every(({ stationId }) =>
          status.stations.some(({ id, online }) => id === stationId && online),
        ),
      )
      const digests = new Set(statuses.map(({ digest }) => digest)).size
      expect({ seesAll, digests }).toEqual({ seesAll: true, digests: 1 })
    },
    { timeout: 30_000, interval: 25 },
  )
}

/** The error that a call is refused with. */
export const refusal = (call: Promise<unknown>): Promise<{ code: string; message: string }> =>
  call.then(
    () => expect.unreachable('the call was not refused'),
    ({ code, message }) => ({ code, message }),
  )

/** Takes the next items of a stream, and leaves it open. */
export async function take<Item>(stream: AsyncIterator<Item>, count: number): Promise<Item[]> {
  const items: Item[] = []
  while (items.length < count) {
    const { done, value } = await stream.next()
    if (done) throw new Error(`the stream ended after ${items.length} of ${count} items`)
    items.push(value)
  }
  return items
}

export const textsOf = (items: { text: string }[]): string[] => items.map(({ text }) => text)

export async function bytesOf(chunks: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const all = []
  for await (const chunk of chunks) all.push(chunk)
  return Buffer.concat(all)
}
