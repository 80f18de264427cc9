import { randomBytes } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { type BenchCrew, type BenchStation, withCrew } from './crew.ts'
import { elapsedMs, type Figures } from './measure.ts'
import * as noise from './peers/noise.ts'
import { usageOf } from './usage.ts'

const mebibytes = 256
const largeContent = () => randomBytes(mebibytes * 2 ** 20)

export function largeFile({ folder }: BenchCrew): string {
  const file = join(folder, 'large')
  writeFileSync(file, largeContent(), { flush: true })
  return file
}

/** Resolves once the station holds a verified copy on disk. */
export async function hasArrived({ client }: BenchStation, id: string): Promise<void> {
  while (!(await client.reportList()).some((report) => report.id === id && report.here)) await delay(20)
}

const send = (receive: (b: BenchStation, id: string, stored: Promise<unknown>) => Promise<void>) =>
  withCrew(async (crew) => {
    const [a, b] = [await crew.add('a'), await crew.add('b')]
    const content = largeContent()
    const pids = [(await a.client.status()).pid, (await b.client.status()).pid]
    const before = pids.map((pid) => usageOf(pid).residentMb)
    const ms = await elapsedMs(async () => {
      const stored = a.client.reportSend({ to: 'operator@b', content })
      for await (const { id } of b.client.followInbox()) return receive(b, id, stored)
    })
    const extraMb = Math.max(...pids.map((pid, index) => usageOf(pid).peakResidentMb - Number(before[index])))
    return { rate: mebibytes / (ms / 1000), extraMb }
  })

export async function report(): Promise<Figures> {
  const kept = await send((b, id, stored) => stored.then(() => hasArrived(b, id)))
  const followed = await send(async (b, id) => {
    let bytes = 0
    for await (const chunk of b.client.reportRead({ id, follow: true })) bytes += chunk.length
    if (bytes !== mebibytes * 2 ** 20) throw new Error('the report came back short')
    await hasArrived(b, id)
  })
  const bare = await noise.mebibytesPerSecond(mebibytes)
  return {
    '256 MiB report, verified and on disk, MiB per s': kept.rate,
    '256 MiB report, also read as it is written, MiB per s': followed.rate,
    '256 MiB on a bare Noise stream, MiB per s': bare,
    '256 MiB report over a bare Noise stream, times': kept.rate / bare,
    '256 MiB report, most extra memory in a station, MB': Math.max(kept.extraMb, followed.extraMb),
  }
}
