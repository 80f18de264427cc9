import fc from 'fast-check'
import { expect, test } from 'vitest'
import { limits } from '../../src/base/limits.ts'
import { viewsVersion } from '../../src/crew/kernel/crew.ts'
import type { Entry } from '../../src/log/entry.ts'
import type { Segment } from '../../src/log/segment.ts'
import { tries } from '../support/effort.ts'
import { SimulatedCrew } from '../support/simulated-crew.ts'
import { messageTo, type SimulatedStation } from '../support/simulated-station.ts'
import { choices, everythingSeenBy, someDraft } from './histories.ts'

const step = fc.record({
  author: fc.nat(5),
  records: fc.array(choices, { minLength: 1, maxLength: 3 }),
  after: fc.constantFrom('nothing', 'nothing', 'nothing', 'meet', 'meet', 'restart', 'fork'),
})

/** Returns desk, holding all that three stations wrote while they were mostly apart. */
async function writeHistory(steps: (typeof step extends fc.Arbitrary<infer Step> ? Step : never)[]) {
  const { world, desk } = await SimulatedCrew.of('laptop', 'desk', 'buildbox')
  const { stations } = world
  const written: Entry[] = []
  for (const { author: index, records, after } of steps) {
    const author = stations[index % stations.length] as SimulatedStation
    const writes = records.map((numbers) => author.log.append(someDraft(numbers, author, stations, written)))
    written.push(...(await world.timeline.finish(Promise.all(writes))))
    if (after === 'meet')
      await world.meet(author, stations[(index + 1) % stations.length] as SimulatedStation)
    if (after === 'restart') await author.restart()
    if (after === 'fork' && stations.length < 5) stations.push(await author.twin())
  }
  await world.meet(...stations)
  return { world, desk }
}

async function segmentsOf({ log }: SimulatedStation): Promise<Segment[]> {
  const segments = []
  for await (const run of log.archive.runsAfter(0)) segments.push(...run.segments)
  return segments
}

test('views depend on the set of records alone: not on arrival order, crashes or rebuilding', async () => {
  const history = fc.array(step, { maxLength: 30, size: 'max' })
  const property = fc.asyncProperty(
    history,
    fc.infiniteStream(fc.noBias(fc.nat(999))),
    async (steps, dice) => {
      const { world, desk } = await writeHistory(steps)
      const expected = await everythingSeenBy(desk.crew)
      const roll = (sides: number) => dice.next().value % sides

      const replica = await world.replicaOf('desk', desk)
      const waiting = new Set(await segmentsOf(desk))
      while (waiting.size > 0) {
        const ready = [...waiting].filter(({ parents }) => !replica.log.archive.lacksAny(parents))
        // Often the last, so that one station's records get far ahead of those they refer to.
        const segment = (roll(2) ? ready.at(-1) : ready[roll(ready.length)]) as Segment
        waiting.delete(segment)
        expect(await replica.take([segment.bytes])).toBeUndefined()
        const event = roll(16)
        if (event === 0) await replica.crash(roll(3)).start()
        // Reading saves the views and fills their caches, which must not go stale.
        if (event === 1 || event === 2) await everythingSeenBy(replica.crew)
      }
      expect(await everythingSeenBy(replica.crew)).toEqual(expected)
      expect(await everythingSeenBy((await replica.restart()).crew)).toEqual(expected)
      expect(await everythingSeenBy((await replica.restart({ version: viewsVersion + 1 })).crew)).toEqual(
        expected,
      )
    },
  )
  await fc.assert(property, tries(25))
})

test('a start replays only what came after the checkpoint, unless the views are of another version', async () => {
  const { world, desk } = await SimulatedCrew.of('desk')
  await desk.write(messageTo([desk], 'saved'))
  await world.timeline.advance(limits.viewFlushMs)
  await desk.write(messageTo([desk], 'in the tail'))
  expect((await desk.restart()).replayedRuns).toBe(1)
  expect((await desk.restart({ version: viewsVersion + 1 })).replayedRuns).toBe(3)
  expect(await desk.readMail()).toEqual(['saved', 'in the tail'])
})

test('views that are ahead of the log, or belong to another copy of it, are rebuilt', async () => {
  const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
  const { log } = desk.backUp()
  await laptop.write(messageTo([laptop], 'for laptop'))
  await desk.write(messageTo([desk], 'lost with the log'))
  await world.timeline.settle()

  await desk.restore({ log, views: desk.home.views })
  expect(desk.crew.mail.size('operator')).toBe(0)
  for (const text of ['a', 'b', 'c']) await desk.write(messageTo([desk], text))
  await desk.restore({ log: desk.home.log, views: laptop.home.views })
  expect(await desk.readMail()).toEqual(['a', 'b', 'c'])
})
