import { describe, expect, test } from 'vitest'
import { limits } from '../../src/base/limits.ts'
import { inLogOrder } from '../../src/log/entry.ts'
import { SimulatedCrew } from '../support/simulated-crew.ts'
import { note, writeEach } from './segments.ts'

const dayMs = 24 * 60 * 60 * 1000

describe('group commit', () => {
  test('a lone write waits for its fsync and for nothing else', async () => {
    const { world, laptop } = await SimulatedCrew.of('laptop')
    laptop.fsyncMs = 40
    const startMs = world.timeline.nowMs
    await laptop.write(note('alone'))
    expect(world.timeline.nowMs - startMs).toBe(40)
  })

  test('writes that arrive during a flush share the next segment, in order', async () => {
    const { world, laptop } = await SimulatedCrew.of('laptop')
    laptop.fsyncMs = 10
    const writes = []
    for (const text of ['a', 'b', 'c', 'd']) {
      writes.push(laptop.log.append(note(text)))
      await world.timeline.advance(1)
    }
    const entries = await world.timeline.finish(Promise.all(writes))
    const segments = [...new Set(entries.map((entry) => entry.segment))]
    expect(segments.map((segment) => segment.entries.map(({ text }) => text))).toEqual([
      ['a'],
      ['b', 'c', 'd'],
    ])
  })

  test.each([
    ['count', limits.segmentRecords + 1, 1, [limits.segmentRecords, 1]],
    ['size', 3, limits.segmentBytes / 2, [2, 1]],
  ])('a burst is split by %s', async (_limit, count, textBytes, sizes) => {
    const { world, laptop } = await SimulatedCrew.of('laptop')
    const writes = Array.from({ length: count }, () => laptop.log.append(note('x'.repeat(textBytes))))
    const entries = await world.timeline.finish(Promise.all(writes))
    expect([...new Set(entries.map((entry) => entry.segment))].map(({ entries }) => entries.length)).toEqual(
      sizes,
    )
    expect(new Set(entries.map(({ id }) => id)).size).toBe(count)
  })

  test('an oversized record is refused and the log stays open', async () => {
    const { laptop } = await SimulatedCrew.of('laptop')
    await expect(laptop.write(note('x'.repeat(limits.recordBytes + 1)))).rejects.toMatchObject({
      code: 'too-large',
    })
    expect((await laptop.write(note('small'))).text).toBe('small')
  })

  test('a segment is announced during its fsync, but cannot be read until that ends', async () => {
    const { world, laptop } = await SimulatedCrew.of('laptop')
    laptop.fsyncMs = 10
    const sealed: string[] = []
    laptop.log.on('sealed', ({ hash }) => sealed.push(hash))
    void laptop.log.append(note('in flight'))
    await world.timeline.advance(9)
    expect(sealed.map((hash) => laptop.log.archive.has(hash))).toEqual([false])
    await world.timeline.advance(1)
    expect(sealed.map((hash) => laptop.log.archive.has(hash))).toEqual([true])
  })

  test('closing finishes what was accepted and refuses the rest', async () => {
    const { world, laptop } = await SimulatedCrew.of('laptop')
    const accepted = laptop.log.append(note('accepted'))
    await world.timeline.finish(laptop.log.close())
    await expect(laptop.write(note('late'))).rejects.toMatchObject({ code: 'station-stopping' })
    await laptop.crash().start()
    expect(laptop.log.archive.entry((await accepted).id)?.text).toBe('accepted')
  })
})

describe('starts and crashes', () => {
  test('the first write after a start opens a new log that names the head before it', async () => {
    const { laptop } = await SimulatedCrew.of('laptop')
    const before = (await laptop.write(note('before'))).segment
    await laptop.restart()
    await laptop.restart()
    const [first, second] = await writeEach(laptop, ['first', 'second'])
    expect(first?.log).not.toBe(before.log)
    expect(first).toMatchObject({ position: 0, parents: [before.hash] })
    expect(second).toMatchObject({ log: first?.log, position: 1, parents: [first?.hash] })
  })

  test('a power cut keeps what was acknowledged and drops what was not', async () => {
    const { world, laptop } = await SimulatedCrew.of('laptop')
    const kept = await laptop.write(note('acknowledged'))
    laptop.fsyncMs = 10
    void laptop.log.append(note('in flight'))
    await world.timeline.advance(5)
    await laptop.crash().start()
    expect(laptop.log.archive.forest.heads(laptop.id)).toEqual([kept.segment.hash])
    expect(laptop.log.archive.entry(kept.id)?.text).toBe('acknowledged')
  })

  test('a failed write has an unknown outcome, and nothing is built on it', async () => {
    const { laptop } = await SimulatedCrew.of('laptop')
    laptop.home.log.failure = new Error('no space left on device')
    const [inFlight, waiting] = await Promise.allSettled([
      laptop.log.append(note('x'.repeat(limits.segmentBytes))),
      laptop.log.append(note('in the next segment')),
    ])
    expect(inFlight).toMatchObject({ reason: { code: 'outcome-unknown' } })
    expect(waiting).toMatchObject({ reason: { code: 'log-closed' } })

    laptop.home.log.failure = undefined
    await expect(laptop.write(note('later'))).rejects.toMatchObject({ code: 'log-closed' })
    expect(laptop.log.problem).toContain('no space left on device')
    await laptop.restart()
    expect((await laptop.write(note('mended'))).text).toBe('mended')
  })
})

describe('keys', () => {
  test('a retry gets the first record: in flight, afterwards and after a crash', async () => {
    const { laptop } = await SimulatedCrew.of('laptop')
    const first = laptop.log.append(note('once'), 'key')
    const retries = [await laptop.write(note('once'), 'key'), await laptop.write(note('once'), 'key')]
    await laptop.crash().start()
    retries.push(await laptop.write(note('once'), 'key'))
    expect(retries.map(({ id }) => id)).toEqual(Array(3).fill((await first).id))
    expect((await laptop.write(note('once'), 'another key')).id).not.toBe((await first).id)
  })

  test('a retry after a power cut in mid-fsync is not doubled by a copy that a peer got', async () => {
    const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
    const { records } = desk.log.archive.forest
    world.network.connect(laptop, desk)
    laptop.fsyncMs = 50
    void laptop.log.append(note('once'), 'key')
    await world.timeline.advance(25)
    await laptop.crash().start()
    await laptop.write(note('once'), 'key')
    await world.meet(laptop, desk)
    expect(desk.log.archive.forest.records).toBe(records + 1)
  })
})

describe('the clock', () => {
  test('an answer follows its question, though the answering clock is slow', async () => {
    const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
    const question = await laptop.write(note('question'))
    await world.meet(laptop, desk)
    desk.environment.skewMs = -limits.clockAheadMs / 2
    expect(inLogOrder(question, await desk.write(note('answer')))).toBeLessThan(0)
  })

  test('a clock a day fast is not adopted, and its records are still kept', async () => {
    const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
    laptop.environment.skewMs = dayMs
    const early = await laptop.write(note('from tomorrow'))
    await world.meet(laptop, desk)
    const beforeRestart = await desk.write(note('today'))
    await desk.restart()
    for (const { segment } of [beforeRestart, await desk.write(note('still today'))]) {
      expect(segment.clock).toBe(segment.time * 1000)
    }
    expect(desk.log.archive.entry(early.id)?.text).toBe('from tomorrow')
  })

  test('a station whose clock is set back keeps its own order', async () => {
    const { laptop } = await SimulatedCrew.of('laptop')
    const before = await laptop.write(note('before'))
    laptop.environment.skewMs = -dayMs
    await laptop.restart()
    expect(inLogOrder(before, await laptop.write(note('after')))).toBeLessThan(0)
  })
})
