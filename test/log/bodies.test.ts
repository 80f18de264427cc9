import { describe, expect, test } from 'vitest'
import { limits } from '../../src/base/limits.ts'
import { type CheckedRun, checkRun } from '../../src/log/validate.ts'
import { SimulatedCrew } from '../support/simulated-crew.ts'
import { alteringSegments, note, stripped, withEnvelope } from './segments.ts'

/** Laptop has written a secret and a harmless record in one segment. */
async function story() {
  const crew = await SimulatedCrew.of('laptop', 'relay', 'desk')
  const writes = [crew.laptop.log.append(note('hunter2')), crew.laptop.log.append(note('harmless'))] as const
  const [secret, harmless] = await crew.world.timeline.finish(Promise.all(writes))
  return { ...crew, secret, harmless, segment: secret.segment }
}

describe('erasing', () => {
  test('takes one text from the store and leaves a chain that a new station verifies', async () => {
    const { world, laptop, secret, harmless } = await story()
    expect(laptop.home.log.holdsText('hunter2')).toBe(true)
    await world.timeline.finish(laptop.log.erase([secret.id]))
    expect(laptop.home.log.holdsText('hunter2')).toBe(false)

    const newcomer = await world.admit(laptop, 'newcomer')
    expect(newcomer.digest).toBe(laptop.digest)
    expect(newcomer.log.archive.entry(secret.id)).toMatchObject({ lacksBody: true, text: '' })
    expect(newcomer.log.archive.entry(harmless.id)?.text).toBe('harmless')
  })

  test('holds for a record that arrives afterwards, even after a restart', async () => {
    const { world, laptop, desk, secret, harmless } = await story()
    await world.timeline.finish(desk.log.erase([secret.id]))
    await desk.restart()
    await world.meet(laptop, desk)
    expect(desk.home.log.holdsText('hunter2')).toBe(false)
    expect(desk.log.archive.entry(harmless.id)?.text).toBe('harmless')
    expect(await desk.log.archive.incomplete()).toEqual([])
  })

  test('holds for a record that arrives in the same fsync', async () => {
    const { world, desk, secret, segment } = await story()
    const run = checkRun([segment.bytes], { crew: desk.log.crew, isMember: () => true }) as CheckedRun
    await world.timeline.finish(Promise.all([desk.log.ingest(run), desk.log.erase([secret.id])]))
    expect(desk.home.log.holdsText('hunter2')).toBe(false)
    expect(desk.log.archive.entry(secret.id)?.lacksBody).toBe(true)
  })

  test('is not undone by a copy that has the text, in the same fsync or a later one', async () => {
    const { world, laptop, secret, segment } = await story()
    await world.timeline.finish(Promise.all([laptop.log.erase([secret.id]), laptop.log.fillBodies(segment)]))
    await world.timeline.finish(laptop.log.fillBodies(segment))
    expect(laptop.home.log.holdsText('hunter2')).toBe(false)
  })
})

describe('text that a forwarder has tampered with', () => {
  const forged = (bytes: Uint8Array) =>
    withEnvelope(bytes, { bodies: [Buffer.from('sixteen byte salt: forged')] })

  test.each([
    ['stripped', stripped],
    ['replaced', forged],
  ])('is not shown when %s, and is fetched from the next peer', async (_how, tamper) => {
    const { world, laptop, relay, desk, secret } = await story()
    await world.meet(laptop, relay)
    world.network.connect(relay, desk).there.alter = alteringSegments(tamper)
    await world.timeline.settle()
    expect(desk.log.archive.entry(secret.id)).toMatchObject({ lacksBody: true, text: '' })

    await desk.restart()
    await world.meet(laptop, desk)
    expect(desk.log.archive.entry(secret.id)?.text).toBe('hunter2')
    expect(await desk.log.archive.incomplete()).toEqual([])
  })

  test('is asked for again from a peer that got it late', async () => {
    const { world, laptop, relay, desk, secret, segment } = await story()
    await relay.take([stripped(segment.bytes)])
    world.network.connect(relay, desk)
    await world.timeline.settle()
    await world.meet(laptop, relay)
    await world.timeline.advance(limits.pullMs + 1000)
    expect(desk.log.archive.entry(secret.id)?.text).toBe('hunter2')
  })

  test('costs no write when a copy brings nothing new', async () => {
    const { world, relay, desk, segment } = await story()
    for (const station of [relay, desk]) await station.take([stripped(segment.bytes)])
    desk.home.log.failure = new Error('nothing should be written')
    await world.meet(relay, desk)
    expect(desk.log.problem).toBeUndefined()
  })
})
