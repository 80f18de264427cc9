import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { fromHex } from '../../src/base/bytes.ts'
import { kinds } from '../../src/crew/kernel/kinds.ts'
import golden from '../log/golden.json' with { type: 'json' }
import { memory, summons } from '../support/drafts.ts'
import { SimulatedCrew } from '../support/simulated-crew.ts'
import { messageTo } from '../support/simulated-station.ts'
import { choices, someDraft } from './histories.ts'

test('a view that is added to the list gets its own kinds, and every later change to them', async () => {
  const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
  const calls = []
  laptop.crew.add({
    reads: [kinds.memory],
    load: async () => calls.push('load'),
    apply: ({ text }) => calls.push(`apply ${text}`),
    recount: (entries) => calls.push(...entries.map(({ text }) => `recount ${text}`)),
    refresh: ({ lacksBody }) => calls.push(`refresh ${lacksBody ? 'erased' : 'whole'}`),
  })
  await laptop.crew.load()
  await laptop.write(messageTo([desk], 'of another kind'))
  const { id } = await laptop.write(memory('own'))
  await world.timeline.finish(laptop.log.erase([id]))
  const heads = laptop.log.archive.forest.heads(desk.id)
  await desk.write(memory('late'))
  await desk.write(summons(laptop))
  await world.meet(laptop, desk)
  await laptop.write(kinds.removal.draft({ station: desk.id, heads, signature: new Uint8Array() }))

  expect(calls).toEqual(['load', 'apply own', 'refresh erased', 'apply late', 'recount late'])
})

test('no view has a use for a kind that it does not list in `reads`', async () => {
  const { world, laptop } = await SimulatedCrew.of('laptop', 'desk')
  const written = []
  for (const numbers of fc.sample(choices, { numRuns: 600, seed: 1 }))
    written.push(await laptop.write(someDraft(numbers, laptop, world.stations, written)))
  for (const [kind, facts] of Object.values(golden.facts))
    written.push(
      await laptop.write({ kind, facts: fromHex(facts), text: 'sample', actor: 'operator', assignment: '' }),
    )
  const views = Object.entries(laptop.crew).filter(([, view]) => view?.reads)
  expect(views.map(([name]) => name)).toEqual(expect.arrayContaining(['roster', 'mail', 'redactions']))

  const put = vi.spyOn(laptop.crew.index.table, 'put')
  const unlisted = new Set()
  for (const [name, view] of views)
    for (const entry of written.filter(
      ({ record }) => !view.reads.some(({ code }) => code === record.kind),
    )) {
      put.mockClear()
      view.apply(entry)
      view.endRun?.()
      if (put.mock.calls.length > 0) unlisted.add(`${name} uses kind ${entry.record.kind}`)
    }
  expect([...unlisted]).toEqual([])
})
