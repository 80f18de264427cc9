import { setTimeout as delay } from 'node:timers/promises'
import { limits } from '../../src/base/limits.ts'
import { simulateCrowd } from '../../test/simulator/crowd.ts'
import { type BenchCrew, type BenchStation, withCrew } from './crew.ts'
import { elapsedMs, type Figures, percentile } from './measure.ts'
import { usageOf } from './usage.ts'

/** Resolves once all of them see each other online, and hold the same records. */
async function gather(crew: BenchCrew, size: number): Promise<BenchStation[]> {
  const stations = []
  for (let index = 0; index < size; index++) stations.push(await crew.add(`s${index}`))
  for (let polls = 0; polls < 120; polls++) {
    const all = await Promise.all(stations.map(({ client }) => client.status()))
    const isWhole = all.every(
      (one) => one.digest === all[0]?.digest && one.stations.every(({ online }) => online),
    )
    if (isWhole) return stations
    await delay(1000)
  }
  throw new Error(`${size} stations did not come together in two minutes.`)
}

export const idle = (): Promise<Figures> =>
  withCrew(async (crew) => {
    const stations = await gather(crew, 10)
    const pids = await Promise.all(stations.map(async ({ client }) => (await client.status()).pid))
    const seconds = 30
    await delay(seconds * 1000)
    const before = pids.map(usageOf)
    await delay(seconds * 1000)
    const after = pids.map(usageOf)
    const rate = (what: 'cpuMs' | 'writtenBytes') =>
      percentile(
        after.map((one, index) => (one[what] - (before[index]?.[what] ?? 0)) / seconds),
        0.5,
      )
    return {
      'idle station in a crew of 10, % of a core': rate('cpuMs') / 10,
      'idle station in a crew of 10, resident MB': percentile(
        after.map(({ residentMb }) => residentMb),
        0.5,
      ),
      'idle station in a crew of 10, bytes sent per s': rate('writtenBytes'),
    }
  })

export const crowd = (): Promise<Figures> =>
  withCrew(async (crew) => {
    const stations = await gather(crew, 50)
    // The links by which they joined are let go.
    await delay(1.5 * limits.onDemandLinkMs)
    const inboxes = stations.map(({ client }) => client.followInbox())
    // Asking for the next marks the last as read, so each is asked for at once, as a follower does.
    const hearers = inboxes.map((inbox) => {
      let next = inbox.next()
      return async () => {
        await next
        next = inbox.next()
      }
    })
    const [heard, stored]: [number[], number[]] = [[], []]
    for (const sender of stations.slice(-5)) {
      const [storedMs, heardMs] = await Promise.all([
        elapsedMs(() => sender.client.message({ to: 'all', text: 'x'.repeat(256), wait: true })),
        elapsedMs(() => Promise.all(hearers.map((hear, index) => stations[index] !== sender && hear()))),
      ])
      heard.push(heardMs)
      stored.push(storedMs)
      // Each receipt goes to everyone, and not only to the sender.
      await delay(5000)
    }
    const all = await Promise.all(stations.map(({ client }) => client.status()))
    await Promise.all(inboxes.map((inbox) => inbox.return()))
    return {
      'broadcast to 50 stations, ms': percentile(heard, 0.5),
      'the same, until the sender has all 49 receipts, ms': percentile(stored, 0.5),
      'most links of any of 50 stations, links': Math.max(
        ...all.map((one) => one.stations.filter(({ route }) => route).length),
      ),
    }
  })

export async function simulatedCrowd(): Promise<Figures> {
  const { slowestMs, copiesEach, mostLinks } = await simulateCrowd(500, 50)
  return {
    'broadcast to 500 simulated stations, simulated ms': slowestMs,
    'copies of a segment that each of 500 receives, copies': copiesEach,
    'most links of any of 500, with one in 50 off, links': mostLinks,
  }
}
