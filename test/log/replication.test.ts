import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire'
import { describe, expect, test } from 'vitest'
import { limits } from '../../src/base/limits.ts'
import { SimulatedCrew } from '../support/simulated-crew.ts'
import { alteringSegments, note, withEnvelope, writeEach } from './segments.ts'

const bulk = (totalBytes: number, eachBytes = 100_000) =>
  Array<string>(Math.ceil(totalBytes / eachBytes)).fill('x'.repeat(eachBytes))
const spoiled = (bytes: Uint8Array) => withEnvelope(bytes, { signature: new Uint8Array(64) })

describe('what is sent', () => {
  test('among connected stations, each segment is pushed once to each and nothing is pulled', async () => {
    const { world, laptop, relay, desk } = await SimulatedCrew.of('laptop', 'relay', 'desk')
    const { network } = world
    const links = [
      network.connect(laptop, relay),
      network.connect(laptop, desk),
      network.connect(relay, desk),
    ]
    await world.timeline.settle()
    await writeEach(laptop, bulk(50, 1))
    await world.timeline.settle()
    expect([relay.digest, desk.digest]).toEqual([laptop.digest, laptop.digest])
    expect(links.map(({ there, back }) => there.segments.length + back.segments.length)).toEqual([50, 50, 0])
  })

  test('a history of several pages that two peers offer is fetched once', async () => {
    const { world, laptop, relay, desk } = await SimulatedCrew.of('laptop', 'relay', 'desk')
    const written = await writeEach(laptop, bulk(2.5 * limits.pageBytes))
    await world.meet(laptop, relay)
    const links = [world.network.connect(relay, desk), world.network.connect(laptop, desk)]
    await world.timeline.settle()
    expect(desk.digest).toBe(laptop.digest)
    expect(links.flatMap(({ there }) => there.segments).length).toBe(written.length)
    expect(links.flatMap(({ back }) => back.sent).filter(({ $case }) => $case === 'want').length).toBe(3)
  })

  test('a transfer that is cut resumes after what was stored', async () => {
    const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
    const written = await writeEach(laptop, bulk(2 * limits.pageBytes))
    const first = world.network.connect(laptop, desk)
    desk.log.once('stored', first.cut)
    await world.timeline.settle()
    const missing = written.filter(({ hash }) => !desk.log.archive.has(hash))
    expect(missing.length).toBeGreaterThan(0)
    const { there } = world.network.connect(laptop, desk)
    await world.timeline.settle()
    expect(there.segments.length).toBe(missing.length)
  })

  test('a congested peer gets no pushes, and pulls instead', async () => {
    const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
    const { there } = world.network.connect(laptop, desk)
    there.congested = true
    await writeEach(laptop, ['a', 'b'])
    await world.timeline.settle()
    expect(there.sent.map(({ $case }) => $case)).not.toContain('push')
    expect(desk.digest).toBe(laptop.digest)
  })
})

describe('slow disks and slow peers', () => {
  test('a push that overtakes its parent is not lost while its author is still in the fsync', async () => {
    const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
    await laptop.write(note('parent'))
    laptop.fsyncMs = 100
    world.network.connect(laptop, desk)
    await laptop.write(note('child'))
    await world.timeline.settle()
    expect(desk.digest).toBe(laptop.digest)
  })

  test('an answer that stalls past the deadline before its end is still followed up', async () => {
    const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
    await writeEach(laptop, bulk(1.5 * limits.pageBytes))
    const { there } = world.network.connect(laptop, desk)
    there.alter = (content) => {
      there.latencyMs = content.$case === 'done' ? 1.5 * limits.pullMs : 2
      return content
    }
    await world.timeline.settle(2 * limits.pullMs)
    expect(desk.digest).toBe(laptop.digest)
  })

  test('a peer that offers and never answers is passed over', async () => {
    const { world, laptop, relay, desk } = await SimulatedCrew.of('laptop', 'relay', 'desk')
    await laptop.write(note('wanted'))
    await world.meet(laptop, relay)
    world.network.connect(laptop, desk).there.alter = () => undefined
    world.network.connect(relay, desk)
    await world.timeline.settle()
    expect(desk.replicator.isBehindOn(laptop.id)).toBe(true)
    await world.timeline.settle(limits.pullMs)
    expect(desk.digest).toBe(laptop.digest)
    expect(desk.replicator.isBehindOn(laptop.id)).toBe(false)
  })

  test('a station is caught up with a peer even when what it offered came in a push from another', async () => {
    const { world, laptop, relay, spare, desk } = await SimulatedCrew.of('laptop', 'relay', 'spare', 'desk')
    const { there } = world.network.connect(laptop, desk)
    world.network.connect(laptop, relay)
    world.network.connect(laptop, spare)
    world.network.connect(relay, desk)
    await world.timeline.settle()
    there.latencyMs = limits.pushGraceMs / 2
    await laptop.write(note('slow to reach desk'))
    await world.timeline.advance(30)
    world.network.connect(spare, desk)
    await world.timeline.settle()
    expect(desk.replicator.isCaughtUpWith(spare.id)).toBe(true)
  })
})

describe('forwarders', () => {
  test("a newcomer's records arrive through a chain that has yet to hear of it", async () => {
    const { world, laptop, relay, desk } = await SimulatedCrew.of('laptop', 'relay', 'desk')
    const admin = await world.admit(laptop, 'admin', { isAdmin: true })
    const newcomer = await world.admit(admin, 'newcomer')
    const { id } = await newcomer.write(note('hello'))
    await world.meet(newcomer, relay, desk)
    expect(desk.log.archive.entry(id)?.text).toBe('hello')
  })

  test('signatures spoiled inside a run do not stop it from being passed on', async () => {
    const { world, laptop, relay, desk } = await SimulatedCrew.of('laptop', 'relay', 'desk')
    const written = await writeEach(laptop, bulk(1.5 * limits.pageBytes))
    while (written.length > 0) {
      const run = written
        .splice(0, 7)
        .map(({ bytes }, index, all) => (index < all.length - 1 ? spoiled(bytes) : bytes))
      expect(await relay.take(run)).toBeUndefined()
    }
    await world.meet(relay, desk)
    expect(desk.digest).toBe(laptop.digest)
  })

  test('a segment padded to fill a frame does not stop its log from being passed on', async () => {
    const { world, laptop, relay, desk } = await SimulatedCrew.of('laptop', 'relay', 'desk')
    const written = await writeEach(laptop, ['x'.repeat(100_000), 'padded', 'last'])
    // An unknown field of the envelope, which no signature covers.
    const padding = new BinaryWriter()
      .tag(99, WireType.LengthDelimited)
      .bytes(new Uint8Array(limits.frameBytes - 1000))
      .finish()
    for (const [index, { bytes }] of written.entries()) {
      await relay.take([index === 1 ? Buffer.concat([bytes, padding]) : bytes])
    }
    await world.meet(relay, desk)
    expect(desk.digest).toBe(laptop.digest)
  })

  test('a peer whose runs are bad is named, and the next one is asked', async () => {
    const { world, laptop, relay, desk } = await SimulatedCrew.of('laptop', 'relay', 'desk')
    await laptop.write(note('wanted'))
    await world.meet(laptop, relay)
    const rejections: string[][] = []
    desk.replicator.on('rejected', (...rejection) => rejections.push(rejection))
    world.network.connect(relay, desk).there.alter = alteringSegments(spoiled)
    await world.meet(laptop, desk)
    expect(rejections).toEqual([[relay.id, 'bad-signature']])
    expect(desk.digest).toBe(laptop.digest)
  })
})

describe('a station whose history forks', () => {
  test('restored from a backup and written to offline, it loses nothing and joins both lines', async () => {
    const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
    const backup = laptop.backUp()
    const forgotten = await laptop.write(note('after the backup'))
    await world.meet(laptop, desk)
    await laptop.restore(backup)
    const offline = await laptop.write(note('after the restore'))
    await world.meet(laptop, desk)
    const heads = [forgotten, offline].map(({ segment }) => segment.hash).sort()
    expect(desk.log.archive.forest.heads(laptop.id)).toEqual(heads)
    expect((await laptop.write(note('whole again'))).segment).toMatchObject({ position: 0, parents: heads })
  })

  test('rolled back in mid-log, both histories reach everyone and it moves to a new log', async () => {
    const { world, laptop, relay, desk } = await SimulatedCrew.of('laptop', 'relay', 'desk')
    const rolledBack = await laptop.twin()
    const { segment: first } = await laptop.write(note('first history'))
    await world.meet(laptop, relay)
    const { segment: second } = await rolledBack.write(note('second history'))
    expect(second).toMatchObject({ log: first.log, position: first.position })

    await world.meet(rolledBack, desk, relay)
    const heads = [first.hash, second.hash].sort()
    for (const { log } of [rolledBack, relay, desk])
      expect(log.archive.forest.heads(laptop.id)).toEqual(heads)
    const { segment: next } = await rolledBack.write(note('moved on'))
    expect(next.log).not.toBe(first.log)
    expect(next.parents).toEqual(heads)
  })

  test('two histories that share more than a page still meet', async () => {
    const { world, laptop } = await SimulatedCrew.of('laptop')
    const twin = await laptop.twin()
    for (const text of bulk(1.5 * limits.pageBytes)) {
      await world.timeline.finish(Promise.all([laptop, twin].map(({ log }) => log.append(note(text)))))
    }
    expect(twin.digest).toBe(laptop.digest)
    await laptop.write(note('one way'))
    await twin.write(note('another'))
    await world.meet(laptop, twin)
    expect(twin.log.archive.forest.heads(laptop.id).length).toBe(2)
    expect(twin.digest).toBe(laptop.digest)
  })
})
