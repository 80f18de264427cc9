import { sender, withCrew } from './crew.ts'
import { elapsedMs, type Figures } from './measure.ts'
import { inFlight, sendMany } from './messaging.ts'
import * as hypercore from './peers/hypercore.ts'
import * as nats from './peers/nats.ts'

const count = 100_000

const recordsPerSecond = (writtenAtOnce: number) =>
  withCrew(async (crew) => {
    await sendMany(sender(await crew.add('a'), 'operator@a'), count, writtenAtOnce)
    const { linked, caughtUp } = crew.addAndCatchUp('b')
    await linked
    return count / ((await elapsedMs(() => caughtUp)) / 1000)
  })

/** Neither peer's store shows how its records were written, so each has one figure. */
export async function catchUp(): Promise<Figures> {
  const ours = { 'in bursts': await recordsPerSecond(inFlight), 'one by one': await recordsPerSecond(1) }
  const peers = { 'a NATS mirror': await nats.catchUp(count), Hypercore: await hypercore.catchUp(count) }
  const figures: Figures = {}
  for (const [peer, theirs] of Object.entries(peers))
    figures[`catch-up on 100,000 records, ${peer}, per s`] = theirs
  for (const [how, rate] of Object.entries(ours)) {
    figures[`catch-up on 100,000 records written ${how}, per s`] = rate
    for (const [peer, theirs] of Object.entries(peers))
      figures[`catch-up, ${how}, over ${peer}, times`] = rate / theirs
  }
  return figures
}
