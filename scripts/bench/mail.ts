import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { stop } from 'crewmesh'
import { type BenchStation, withCrew } from './crew.ts'
import { elapsedMs, type Figures, medianMs, overlapped, percentile } from './measure.ts'

// Random, because LevelDB would compress a repeated letter to nothing.
const texts = Array.from({ length: 4096 }, () => randomBytes(192).toString('base64'))
const send = (from: BenchStation, index: number) =>
  from.client.message({ to: 'operator@b', text: texts[index % texts.length] ?? '' })

async function follow(station: BenchStation, count: number): Promise<void> {
  let seen = 0
  for await (const _ of station.client.followInbox()) if (++seen === count) return
}

export const latency = (): Promise<Figures> =>
  withCrew(async (crew) => {
    const [a, b] = [await crew.add('a'), await crew.add('b')]
    const inbox = b.client.followInbox()
    const samples = []
    for (let index = 0; index < 3000; index++) {
      const started = performance.now()
      const sent = send(a, index)
      await inbox.next()
      samples.push(performance.now() - started)
      await sent
    }
    const warm = samples.slice(1000)
    return {
      'one-way latency p50, ms': percentile(warm, 0.5),
      'one-way latency p99, ms': percentile(warm, 0.99),
    }
  })

export const throughput = (): Promise<Figures> =>
  withCrew(async (crew) => {
    const [a, b] = [await crew.add('a'), await crew.add('b')]
    const round = (count: number) =>
      Promise.all([overlapped(count, 64, (index) => send(a, index)), follow(b, count)])
    await round(20_000)
    const count = 100_000
    return { 'messages, 64 in flight, per s': count / ((await elapsedMs(() => round(count))) / 1000) }
  })

/** Timed from when the link opens until the last record can be queried. */
const catchUp = (count: number, inFlight: number, label: string): Promise<Figures> =>
  withCrew(async (crew) => {
    const [a, b] = [await crew.add('a'), await crew.add('b')]
    await stop({ home: b.home })
    await overlapped(count, inFlight, (index) => send(a, index))
    const { id } = await send(a, count)
    const started = crew.start(b)
    const isLinked = async () => (await a.client.status()).stations.every(({ online }) => online)
    while (!(await Promise.race([isLinked(), started.then(() => true)]))) await delay(2)
    const ms = await elapsedMs(async () => {
      await Promise.all([started, a.client.delivery({ id, wait: true })])
      const [last] = await b.client.history({ limit: 1 })
      if (last?.id !== id) throw new Error('the last message cannot be queried')
    })
    return { [`catch-up on ${count.toLocaleString('en')} records ${label}, per s`]: count / (ms / 1000) }
  })

export const startUp = (): Promise<Figures> =>
  withCrew(async (crew) => {
    const a = await crew.add('a')
    await stop({ home: a.home })
    return { 'starting a station, ms': await elapsedMs(() => crew.start(a)) }
  })

export const catchUpOnBursts = () => catchUp(100_000, 64, 'written in bursts')
export const catchUpOnSingles = () => catchUp(100_000, 1, 'written one by one')

export const commandLine = (): Promise<Figures> =>
  withCrew(async (crew) => {
    const a = await crew.add('a')
    await crew.add('b')
    const bin = fileURLToPath(new URL('../../bin/crewmesh.js', import.meta.url))
    const node = (...args: string[]) =>
      medianMs(20, () => execFileSync(process.execPath, args, { stdio: 'pipe', env: {} }))
    const bare = await node('-e', '0')
    const message = await node(bin, '--home', a.home, 'message', 'operator@b', 'hello')
    return { '`crewmesh message`, ms': message, '`crewmesh message` over `node -e 0`, times': message / bare }
  })

export const report = (): Promise<Figures> =>
  withCrew(async (crew) => {
    const [a, b] = [await crew.add('a'), await crew.add('b')]
    const mebibytes = 64
    const content = randomBytes(mebibytes * 2 ** 20)
    const ms = await elapsedMs(async () => {
      const { id } = await a.client.reportSend({ to: 'operator@b', content })
      let bytes = 0
      for await (const _ of b.client.followInbox()) break
      for await (const chunk of b.client.reportRead({ id, follow: true })) bytes += chunk.length
      if (bytes !== content.length) throw new Error('the report came back short')
    })
    return { [`${mebibytes} MiB report, client to client, MiB per s`]: mebibytes / (ms / 1000) }
  })
