import fc from 'fast-check'
import { expect, test } from 'vitest'
import { limits } from '../../src/base/limits.ts'
import { kinds } from '../../src/crew/kernel/kinds.ts'
import { ownersOf } from '../../src/crew/personas/ownership.ts'
import type { Entry } from '../../src/log/entry.ts'
import type { Draft } from '../../src/log/segment.ts'
import { advert, memory } from '../support/drafts.ts'
import { tries } from '../support/effort.ts'
import { SimulatedCrew } from '../support/simulated-crew.ts'
import { choices, everythingSeenBy, someDraft } from './histories.ts'

// A view that throws stops the views of every station that gets the record, and then keeps it from starting.

const odd = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom(...'*?!/.,\\[]{}()|+@^$-:a0') }),
  fc.constantFrom('__proto__', 'constructor', 'all', 'none', 'unread', '../..', '0'.repeat(40)),
)

type Mangling = (draft: Draft) => Partial<Draft>
const spliced = ({ facts }: Draft, at: number, removed: number, added: Uint8Array) => {
  const start = at % (facts.length + 1)
  return Buffer.concat([facts.subarray(0, start), added, facts.subarray(start + removed)])
}

const mangling = fc.oneof<fc.Arbitrary<Mangling>[]>(
  fc.constant(() => ({})),
  fc
    .constantFrom(0, 4, 5, 2 ** 32 - 1, ...Object.values(kinds).map(({ code }) => code))
    .map((kind) => () => ({ kind })),
  fc.uint8Array().map((facts) => () => ({ facts })),
  fc.tuple(fc.nat(), fc.nat(255)).map(([at, byte]) => (draft) => ({
    facts: spliced(draft, at, 1, Uint8Array.of(byte)),
  })),
  fc.nat().map((at) => (draft) => ({ facts: spliced(draft, at, draft.facts.length, new Uint8Array()) })),
  // A field that comes again replaces the first, so these stay valid protobuf and reach deeper than noise does.
  fc.tuple(fc.integer({ min: 1, max: 9 }), odd).map(([field, text]) => ({ facts }) => ({
    facts: Buffer.concat([
      facts,
      Uint8Array.of((field << 3) | 2, Buffer.byteLength(text)),
      Buffer.from(text),
    ]),
  })),
  fc.tuple(fc.integer({ min: 1, max: 9 }), fc.nat(9)).map(([field, length]) => ({ facts }) => ({
    facts: Buffer.concat([facts, Uint8Array.of(field << 3), Buffer.alloc(length, 0xff), Uint8Array.of(1)]),
  })),
  fc.record({ actor: odd, assignment: odd, text: odd }, { requiredKeys: [] }).map((fields) => () => fields),
  odd.map((glob) => () => kinds.persona.draft(advert({ owns: [{ name: 'api', globs: [glob] }] }))),
  odd.map((text) => () => memory(text)),
)

test('no record that a member can sign makes a view throw', async () => {
  const bursts = fc.array(fc.array(fc.tuple(choices, mangling), { maxLength: 25, size: 'max' }), {
    minLength: 6,
  })
  const property = fc.asyncProperty(bursts, async (bursts) => {
    const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
    world.network.connect(laptop, desk)
    const written: Entry[] = []
    for (const [turn, burst] of bursts.entries()) {
      const author = turn % 2 ? laptop : desk
      const writes = burst.map(([numbers, mangle]) => {
        const draft = someDraft(numbers, author, world.stations, written)
        return author.log.append({ ...draft, ...mangle(draft) })
      })
      written.push(...(await world.timeline.finish(Promise.all(writes))))
    }
    await world.timeline.settle()
    expect(desk.digest).toBe(laptop.digest)
    const seen = await everythingSeenBy(desk.crew)
    expect(await everythingSeenBy((await desk.restart()).crew)).toEqual(seen)
  })
  await fc.assert(property, tries(25))
})

test('nor does an advert with as many globs as a record can hold', async () => {
  const { desk } = await SimulatedCrew.of('desk')
  const globs = Array<string>(limits.recordBytes / 4).fill('a')
  await desk.write(kinds.persona.draft(advert({ owns: [{ name: 'api', globs }] })))
  expect(ownersOf(desk.crew.personas.all, 'a', 'a')).toHaveLength(1)
})

test('nor does a memory that is one enormous word', async () => {
  const { desk } = await SimulatedCrew.of('desk')
  await desk.write(memory(`${'ab'.repeat(limits.textBytes / 2)}ational needle`))
  const index = desk.crew.memory.index('forge')
  expect(index.recall({ text: 'needle', limit: 9, nowMs: 0 })).toHaveLength(1)
})
