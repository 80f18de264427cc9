import { expect, test } from 'vitest'
import { kinds } from '../../src/crew/kernel/kinds.ts'
import { signAdmission } from '../../src/crew/members/credentials.ts'
import { admissionBy, SimulatedCrew } from '../support/simulated-crew.ts'
import { identityOf, type SimulatedStation } from '../support/simulated-station.ts'

const namesAt = ({ crew }: SimulatedStation) => crew.roster.members.map(({ name }) => name)
const mallory = identityOf('mallory').station

test('desk, who is no admin, cannot admit anyone or found the crew again', async () => {
  const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
  const own = admissionBy(desk, 'mallory')
  const drafts = [
    kinds.admission.draft(own),
    kinds.admission.draft({ ...own, by: laptop.id }),
    kinds.admission.draft(admissionBy(desk, 'desk', { isAdmin: true })),
    kinds.founding.draft({ crewName: 'coup', stationName: 'king', recoveryKey: desk.id }),
  ]
  desk.environment.skewMs = -1e9
  for (const draft of drafts) await desk.write(draft)
  await world.meet(laptop, desk)
  expect(laptop.crew.roster.members).toMatchObject([{ name: 'laptop' }, { name: 'desk', admin: false }])
  expect(laptop.crew.roster.crewName).toBe('test')
})

test('an admission counts only as it was signed, and only in its own crew', async () => {
  const { laptop } = await SimulatedCrew.of('laptop')
  const genuine = admissionBy(laptop, 'mallory')
  await laptop.write(kinds.admission.draft({ ...genuine, admin: true }))
  await laptop.write(kinds.admission.draft(signAdmission('f'.repeat(64), laptop.identity, genuine)))
  expect(laptop.crew.roster.has(mallory)).toBe(false)
  await laptop.write(kinds.admission.draft(genuine))
  expect(laptop.crew.roster.has(mallory)).toBe(true)
})

test("laptop and its deputy each admit a desk; the founder's keeps the name, though it came later", async () => {
  const { world, laptop } = await SimulatedCrew.of('laptop')
  const deputy = await world.admit(laptop, 'deputy', { isAdmin: true })
  const early = await world.admit(deputy, 'early', { label: 'desk' })
  const late = await world.admit(laptop, 'late', { label: 'desk' })
  await world.meet(...world.stations)
  for (const station of world.stations) {
    expect(namesAt(station)).toEqual(['laptop', 'deputy', 'desk', `desk-${early.id.slice(0, 4)}`])
    expect(station.crew.roster.named('DESK').id).toBe(late.id)
  }
})

test('deputy admits the founder again, and gains nothing', async () => {
  const { world, laptop } = await SimulatedCrew.of('laptop')
  const deputy = await world.admit(laptop, 'deputy', { isAdmin: true })
  await deputy.write(kinds.admission.draft(admissionBy(deputy, 'laptop', { label: 'demoted' })))
  expect(deputy.crew.roster.members[0]).toMatchObject({
    id: laptop.id,
    name: 'laptop',
    admin: true,
    credentials: [],
  })
})

test("the founder admits deputy's admin again as a plain member, and those it admitted stay in the crew", async () => {
  const { world, laptop } = await SimulatedCrew.of('laptop')
  const deputy = await world.admit(laptop, 'deputy', { isAdmin: true })
  const junior = await world.admit(deputy, 'junior', { isAdmin: true })
  const newcomer = await world.admit(junior, 'newcomer')
  await newcomer.write(kinds.addresses.draft({ addresses: ['here'] }))
  await laptop.write(kinds.admission.draft(admissionBy(laptop, 'junior')))
  await world.meet(...world.stations)
  expect(namesAt(laptop)).toEqual(['laptop', 'deputy', 'junior', 'newcomer'])
  expect(laptop.digest).toBe(newcomer.digest)
})

test('a newcomer proves itself to a member that has not heard of it, by an unbroken chain of admins', async () => {
  const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
  const deputy = await world.admit(laptop, 'deputy', { isAdmin: true })
  const newcomer = await world.admit(deputy, 'newcomer')
  const chain = newcomer.crew.roster.member(newcomer.id)?.credentials ?? []
  const { roster } = desk.crew
  expect(roster.has(newcomer.id)).toBe(false)
  expect(roster.accepts(newcomer.id, chain)).toBe(true)
  expect(roster.accepts(newcomer.id, chain.slice(1))).toBe(false)
  expect(roster.accepts(mallory, chain)).toBe(false)
  expect(roster.accepts(mallory, [...chain, admissionBy(newcomer, 'mallory')])).toBe(false)
})
