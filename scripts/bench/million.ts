import { randomBytes } from 'node:crypto'
import { connect, stop } from 'crewmesh'
import { type BenchCrew, type BenchStation, withCrew } from './crew.ts'
import { elapsedMs, type Figures, medianMs, overlapped } from './measure.ts'
import { prose } from './prose.ts'
import { makeRepository } from './summons.ts'
import { usageOf } from './usage.ts'

/** Every tenth record is a memory. The rest are messages, and none of them is read. */
export async function fill({ client, name }: BenchStation, records: number): Promise<void> {
  await client.personaAdd({ name: 'forge', role: 'engineer', run: 'true' })
  await overlapped(records, 512, (index) =>
    index % 10 === 0
      ? client.memoryAdd({ persona: 'forge', text: prose(25), priority: 1 + (index % 7) })
      : client.message({ to: `operator@${name}`, text: randomBytes(192).toString('base64') }),
  )
}

/** Starts a station that is stopped, and asks it things. */
export async function question(crew: BenchCrew, station: BenchStation, cwd: string): Promise<Figures> {
  const startMs = await elapsedMs(() => crew.start(station).then(() => station.client.status()))
  const client = await connect({ home: station.home, cwd })
  const search = (words: number) => client.memorySearch({ persona: 'forge', query: prose(words) })
  return {
    'start to first answer, ms': startMs,
    'first memory search, ms': await elapsedMs(() => search(4)),
    'later memory searches, ms': await medianMs(21, () => search(4)),
    'memory search for 40 words, ms': await medianMs(9, () => search(40)),
    'inbox, ms': await medianMs(9, () => client.inbox({ limit: 50 })),
    'inbox, read or not, ms': await medianMs(9, () => client.inbox({ limit: 50, all: true })),
    'history, ms': await medianMs(9, () => client.history({ limit: 50 })),
    'status, ms': await medianMs(9, () => client.status()),
    'resident after all those, MB': usageOf((await client.status()).pid).residentMb,
    'memory export, ms': await elapsedMs(() => client.memoryExport({ persona: 'forge' })),
    'redaction, ms': await search(40).then((found) =>
      medianMs(5, (at) => client.redact({ id: found[at]?.id ?? '' })),
    ),
  }
}

export const million = (): Promise<Figures> =>
  withCrew(async (crew) => {
    const station = await crew.add('a')
    const cwd = makeRepository(crew.folder, 200)
    await fill(station, 1_000_000)
    const writingMegabytes = usageOf((await station.client.status()).pid).residentMb
    await stop({ home: station.home })
    const figures = {
      'resident after writing them, MB': writingMegabytes,
      ...(await question(crew, station, cwd)),
    }
    return Object.fromEntries(
      Object.entries(figures).map(([label, figure]) => [`1,000,000 records: ${label}`, figure]),
    )
  })
