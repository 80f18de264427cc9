import { execFileSync } from 'node:child_process'
import { stop } from 'crewmesh'
import { type BenchCrew, bin, sender, startCommand, withCrew } from './crew.ts'
import { elapsedMs, type Figures, percentile } from './measure.ts'
import { latencyWhile, messagesPerSecond, type Route, receiving, sendMany, warmLatency } from './messaging.ts'
import * as hypercore from './peers/hypercore.ts'
import * as nats from './peers/nats.ts'
import { hasArrived, largeFile } from './report.ts'

async function twoStations(crew: BenchCrew) {
  const [a, b] = [await crew.add('a'), await crew.add('b')]
  const route: Route = { send: sender(a, 'operator@b'), receive: receiving(b.client.followInbox()) }
  return { a, b, route }
}

export async function throughput(): Promise<Figures> {
  const ours = await withCrew(async (crew) => messagesPerSecond((await twoStations(crew)).route, 100_000))
  const peers = {
    'NATS JetStream': await nats.throughput(100_000),
    Hypercore: await hypercore.throughput(5000),
    'Hypercore with batched appends': await hypercore.batchedThroughput(20_000),
  }
  const figures: Figures = { 'messages, 64 in flight, per s': ours }
  for (const [peer, theirs] of Object.entries(peers)) {
    figures[`messages, ${peer}, per s`] = theirs
    figures[`messages over ${peer}, times`] = ours / theirs
  }
  return figures
}

export async function latency(): Promise<Figures> {
  const ours = await withCrew(async (crew) => warmLatency((await twoStations(crew)).route))
  const peers = { 'NATS JetStream': await nats.latency(), Hypercore: await hypercore.latency() }
  const figures: Figures = { 'one-way latency p50, ms': ours.p50, 'one-way latency p99, ms': ours.p99 }
  for (const [peer, { p50, p99 }] of Object.entries(peers)) {
    figures[`one-way latency p50, ${peer}, ms`] = p50
    figures[`one-way latency p99, ${peer}, ms`] = p99
    figures[`one-way latency p50 over ${peer}, times`] = ours.p50 / p50
  }
  return figures
}

async function p99During(route: Route, load: Promise<unknown>): Promise<number> {
  let isLoaded = true
  const ended = load.finally(() => {
    isLoaded = false
  })
  const [{ p99 }] = await Promise.all([latencyWhile(route, () => isLoaded), ended])
  return p99
}

export const latencyUnderLoad = (): Promise<Figures> =>
  withCrew(async (crew) => {
    const { a, b, route } = await twoStations(crew)
    await Promise.all([sendMany(route.send, 100_000), route.receive(100_000)])
    await latencyWhile(route, (sent) => sent < 500)
    // Every station fetches every report. Sent by another process, so that it does not hold up the one that measures.
    const sent = startCommand(a, ['--json', 'report', 'send', 'operator@a', largeFile(crew)])
    const transfer = sent.then((printed) => hasArrived(b, JSON.parse(printed).id))
    const duringTransfer = await p99During(route, transfer)
    const { linked, caughtUp } = crew.addAndCatchUp('c')
    await linked
    return {
      'one-way latency p99 during a 256 MiB report, ms': duringTransfer,
      "one-way latency p99 during another station's catch-up, ms": await p99During(route, caughtUp),
    }
  })

export const startUp = (): Promise<Figures> =>
  withCrew(async (crew) => {
    const a = await crew.add('a')
    await stop({ home: a.home })
    return { 'starting a station, ms': await elapsedMs(() => crew.start(a)) }
  })

export const commandLine = (): Promise<Figures> =>
  withCrew(async (crew) => {
    const { a } = await twoStations(crew)
    const node = (...args: string[]) =>
      elapsedMs(() => execFileSync(process.execPath, args, { stdio: 'pipe', env: {} }))
    const [bare, command]: [number[], number[]] = [[], []]
    // In turns, so that a busy moment slows both.
    for (let turn = 0; turn < 30; turn++) {
      bare.push(await node('-e', '0'))
      command.push(await node(bin, '--home', a.home, 'message', 'operator@b', 'hello'))
    }
    const [bareMs, commandMs] = [percentile(bare, 0.5), percentile(command, 0.5)]
    return {
      '`crewmesh message`, ms': commandMs,
      '`node -e 0`, ms': bareMs,
      '`crewmesh message` over `node -e 0`, times': commandMs / bareMs,
    }
  })
