import { describe, expect, test } from 'vitest'
import { fromHex, toHex } from '../../src/base/bytes.ts'
import { Envelope } from '../../src/base/generated/log.ts'
import { limits } from '../../src/base/limits.ts'
import { Segment } from '../../src/log/segment.ts'
import { type CheckedRun, checkRun } from '../../src/log/validate.ts'
import { SimulatedCrew } from '../support/simulated-crew.ts'
import { messageTo } from '../support/simulated-station.ts'
import { note, signedAgain, withEnvelope, writeEach } from './segments.ts'

/** Laptop has written three segments, of which desk holds the first. */
async function story() {
  const crew = await SimulatedCrew.of('desk', 'laptop')
  const [held, next, last] = (await writeEach(crew.laptop, ['held', 'next', 'last'])) as [
    Segment,
    Segment,
    Segment,
  ]
  await crew.desk.take([held.bytes])
  const changed = (changes: Partial<Segment['signed']>) => signedAgain(crew.laptop, next, changes)
  return { ...crew, held, next, last, changed }
}

type Case = [what: string, rejection: string, run: (told: Awaited<ReturnType<typeof story>>) => Uint8Array[]]
const empty = new Uint8Array()

test.each<Case>([
  ['no segments', 'malformed', () => []],
  ['bytes that are no segment', 'malformed', () => [fromHex('0aff')]],
  ['no version', 'malformed', ({ changed }) => [changed({ version: 0 })]],
  ['no records', 'malformed', ({ changed }) => [changed({ records: [] })]],
  [
    'too many records',
    'malformed',
    ({ changed }) => [changed({ records: Array(limits.segmentRecords + 1).fill(empty) })],
  ],
  ['a short log id', 'malformed', ({ changed }) => [changed({ log: fromHex('01') })]],
  ['a short parent', 'malformed', ({ changed }) => [changed({ parents: [fromHex('01')] })]],
  ['no parent in mid-log', 'malformed', ({ changed }) => [changed({ parents: [] })]],
  ['a time that no calendar has', 'malformed', ({ changed }) => [changed({ time: 2 ** 52 })]],
  [
    'more bodies than records',
    'malformed',
    ({ next }) => [withEnvelope(next.bytes, { bodies: [empty, empty] })],
  ],
  ['a later version', 'newer-format', ({ changed }) => [changed({ version: 2 })]],
  ['another crew', 'other-crew', ({ changed }) => [changed({ crew: new Uint8Array(32) })]],
  ['a second founding', 'other-crew', ({ changed }) => [changed({ crew: empty, position: 0, parents: [] })]],
  ['a run with a gap', 'broken-chain', ({ held, last }) => [held.bytes, last.bytes]],
  ['a skipped position', 'broken-chain', ({ changed }) => [changed({ position: 5 })]],
  ['a parent in another log', 'broken-chain', ({ changed }) => [changed({ log: new Uint8Array(16) })]],
  ['a clock that stands still', 'broken-chain', ({ changed, held }) => [changed({ clock: held.clock })]],
  [
    "another station's segment as a parent",
    'broken-chain',
    ({ changed, desk }) => [changed({ position: 0, parents: [fromHex(desk.log.crew)] })],
  ],
  ["another member's signature", 'bad-signature', ({ desk, next }) => [signedAgain(desk, next, {})]],
  ['no signature', 'bad-signature', ({ next }) => [withEnvelope(next.bytes, { signature: empty })]],
  [
    'a signature made for another purpose',
    'bad-signature',
    ({ laptop, next }) => [
      withEnvelope(next.bytes, { signature: laptop.identity.sign('admission', fromHex(next.hash)) }),
    ],
  ],
  ['a parent that is not held', 'missing-parent', ({ last }) => [last.bytes]],
])('%s is rejected as %s, and changes nothing', async (_what, rejection, run) => {
  const told = await story()
  const { desk, laptop, next, last } = told
  const { digest } = desk
  expect(await desk.take(run(told))).toBe(rejection)
  expect(desk.digest).toBe(digest)
  await desk.take([next.bytes, last.bytes])
  expect(desk.digest).toBe(laptop.digest)
})

test('a stranger is rejected as not-a-member', async () => {
  const { desk, next } = await story()
  expect(checkRun([next.bytes], { crew: desk.log.crew, isMember: (id) => id === desk.id })).toBe(
    'not-a-member',
  )
})

test('no flipped bit in a signed part is stored, at the end of a run or before it', async () => {
  const { desk, next, last } = await story()
  const run = [next.bytes, last.bytes]
  const accepted = []
  for (const [index, bytes] of run.entries()) {
    const { signed } = Envelope.decode(bytes)
    for (let bit = 0; bit < signed.length * 8; bit++) {
      const flipped = signed.map((byte, at) => (at === bit >> 3 ? byte ^ (1 << (bit & 7)) : byte))
      if (!(await desk.take(run.with(index, withEnvelope(bytes, { signed: flipped })))))
        accepted.push([index, bit])
    }
  }
  expect(accepted).toEqual([])
  expect(await desk.take(run)).toBeUndefined()
})

test('a run that overlaps what is held adds only the rest', async () => {
  const { desk, laptop, held, next, last } = await story()
  await desk.take([held.bytes, next.bytes])
  await desk.take([held.bytes, next.bytes, last.bytes])
  await desk.take([next.bytes])
  expect(desk.log.archive.forest.records).toBe(laptop.log.archive.forest.records)
})

test('when runs share an fsync, the archive shows each only as the views get it', async () => {
  const { world, desk, next, last } = await story()
  const seen: boolean[] = []
  desk.crew.on('changed', () => seen.push(desk.log.archive.has(last.hash)))
  const rules = { crew: desk.log.crew, isMember: () => true }
  const both = [next, last].map(({ bytes }) => desk.log.ingest(checkRun([bytes], rules) as CheckedRun))
  await world.timeline.finish(Promise.all(both))
  expect(seen).toEqual([false, true])
})

describe('what a later release writes', () => {
  // Field 99, holding "new".
  const unknownField = fromHex('9a06036e6577')

  test('unknown kinds and fields pass through a station byte for byte', async () => {
    const { world, laptop, relay, desk } = await SimulatedCrew.of('laptop', 'relay', 'desk')
    const message = messageTo([desk], 'still legible')
    const drafts = [note('unknown kind'), { ...message, facts: Buffer.concat([message.facts, unknownField]) }]
    const [entry] = await world.timeline.finish(Promise.all(drafts.map((draft) => laptop.log.append(draft))))
    const segment = entry?.segment as Segment
    const records = segment.signed.records.map((record) => Buffer.concat([record, unknownField]))
    const bytes = Buffer.concat([signedAgain(laptop, segment, { records }, unknownField), unknownField])

    await relay.take([bytes])
    await relay.restart()
    await world.meet(relay, desk)
    expect(toHex(desk.log.archive.segment(Segment.parse(bytes).hash)?.bytes ?? empty)).toBe(toHex(bytes))
    expect(await desk.readMail()).toEqual(['still legible'])
  })

  test('malformed records spoil neither their neighbours nor their log', async () => {
    const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
    const drafts = ['before', 'bad facts', 'bad record', 'after'].map((text) => messageTo([desk], text))
    const writes = drafts.map((draft, index) =>
      laptop.log.append(index === 1 ? { ...draft, facts: fromHex('0aff') } : draft),
    )
    const segment = (await world.timeline.finish(Promise.all(writes)))[0]?.segment as Segment
    await desk.take([
      signedAgain(laptop, segment, { records: segment.signed.records.with(2, fromHex('22ff')) }),
    ])
    expect(await desk.readMail()).toEqual(['before', 'after'])
  })
})
