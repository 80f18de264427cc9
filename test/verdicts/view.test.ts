import { expect, test } from 'vitest'
import { Outcome } from '../../src/base/generated/records.ts'
import { kinds } from '../../src/crew/kernel/kinds.ts'
import type { Entry } from '../../src/log/entry.ts'
import { as, otherProject, pack, tree, verdict } from '../support/drafts.ts'
import { SimulatedCrew } from '../support/simulated-crew.ts'
import type { SimulatedStation } from '../support/simulated-station.ts'

const isOpenAt = ({ crew }: SimulatedStation, subject = tree) => crew.verdicts.gate(subject).isOpen
const withdrawal = ({ id }: Entry, actor: string) =>
  kinds.withdrawal.draft({ verdict: id, subject: tree }, '', as(actor))

test('a PASS opens the gate for that tree alone, until a REJECT from across a partition arrives', async () => {
  const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
  await desk.write(verdict(false, as('harbor')))
  for (const reviewer of ['forge', 'anvil']) await laptop.write(verdict(true, as(reviewer)))
  expect([isOpenAt(laptop), isOpenAt(laptop, 'f'.repeat(40))]).toEqual([true, false])
  await world.meet(laptop, desk)
  expect([isOpenAt(laptop), isOpenAt(desk)]).toEqual([false, false])
})

test.each([
  ['desk', 'harbor', true],
  ['desk', 'operator', true],
  ['desk', 'forge', false],
  ['laptop', 'harbor', false],
  ['laptop', 'operator', false],
] as const)(
  'the REJECT of harbor@desk, withdrawn on %s by %s, is lifted: %s',
  async (name, actor, isLifted) => {
    const { world, ...stations } = await SimulatedCrew.of('laptop', 'desk')
    await stations.laptop.write(verdict(true, as('forge')))
    await stations[name].write(withdrawal(await stations.desk.write(verdict(false, as('harbor'))), actor))
    await world.meet(...world.stations)
    expect(world.stations.map((station) => isOpenAt(station))).toEqual([isLifted, isLifted])
  },
)

test('forge cannot pass a tree that it made on another station, or its own report', async () => {
  const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
  const change = { commit: tree, tree, pack }
  await desk.write(kinds.ending.draft({ assignment: tree, outcome: Outcome.DONE, change }, '', as('forge')))
  const report = await desk.write(
    kinds.reportOpened.draft({ to: [], all: false, chain: '', turns: 0 }, 'findings', as('forge')),
  )
  await world.meet(laptop, desk)
  for (const subject of [tree, report.id]) {
    await laptop.write(verdict(true, as('forge'), subject))
    expect(isOpenAt(laptop, subject)).toBe(false)
    await laptop.write(verdict(true, as('harbor'), subject))
    expect(isOpenAt(laptop, subject)).toBe(true)
  }
})

test('a short listing is filled with verdicts that stand, of the project asked for', async () => {
  const { desk } = await SimulatedCrew.of('desk')
  const standing = await desk.write(verdict(true, as('forge')))
  await desk.write(withdrawal(await desk.write(verdict(false, as('harbor'))), 'harbor'))
  expect((await desk.crew.verdicts.list({ limit: 1 })).map(({ entry }) => entry.id)).toEqual([standing.id])
  expect(await desk.crew.verdicts.list({ projects: [otherProject.id] })).toEqual([])
})
