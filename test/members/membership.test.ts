import { expect, test } from 'vitest'
import { kinds } from '../../src/crew/kernel/kinds.ts'
import { noInvite, signAdmission, signRemoval } from '../../src/crew/members/credentials.ts'
import { as, memory, tree, verdict } from '../support/drafts.ts'
import { admissionBy, SimulatedCrew } from '../support/simulated-crew.ts'
import { identityOf, messageTo, type SimulatedStation } from '../support/simulated-station.ts'

const namesAt = ({ crew }: SimulatedStation) => crew.roster.members.map(({ name }) => name)
const cutBy = (admin: SimulatedStation, { id }: SimulatedStation) => ({
  station: id,
  heads: admin.log.archive.forest.heads(id),
})
const removes = (admin: SimulatedStation, other: SimulatedStation) =>
  admin.write(kinds.removal.draft({ ...cutBy(admin, other), signature: new Uint8Array() }))
const rekeys = (old: SimulatedStation, next: string) =>
  old.write(
    kinds.admission.draft(
      signAdmission(old.log.crew, old.identity, {
        station: identityOf(next).station,
        name: 'x',
        admin: false,
        invite: noInvite,
        successor: true,
      }),
    ),
  )
const remembered = async ({ crew }: SimulatedStation) =>
  crew.memory
    .index('forge')
    .recall({ limit: 9, nowMs: 0 })
    .map(({ entry }) => entry.text)

async function ranks() {
  const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
  const deputy = await world.admit(laptop, 'deputy', { isAdmin: true })
  const peer = await world.admit(laptop, 'peer', { isAdmin: true })
  const junior = await world.admit(deputy, 'junior', { isAdmin: true })
  const meet = () => world.meet(...world.stations)
  await meet()
  return { world, laptop, desk, deputy, peer, junior, meet }
}

test('a verdict that a removed station backdates counts nowhere, whoever forwards it', async () => {
  const { world, laptop, desk, thief } = await SimulatedCrew.of('laptop', 'desk', 'thief')
  await thief.write(memory('from before'))
  await world.meet(laptop, thief)
  await removes(laptop, thief)
  thief.environment.skewMs = -1e10
  for (const draft of [verdict(true, as('operator')), memory('planted'), messageTo([desk], 'obey')])
    await thief.write(draft)
  await world.meet(thief, desk)
  expect([desk.crew.verdicts.gate(tree).isOpen, await remembered(desk)]).toEqual([
    true,
    ['planted', 'from before'],
  ])

  await world.meet(desk, laptop)
  for (const station of [laptop, desk, await desk.restart(), await world.admit(laptop, 'new')]) {
    expect([station.crew.verdicts.gate(tree).isOpen, await remembered(station)]).toEqual([
      false,
      ['from before'],
    ])
    expect(await station.readMail()).toEqual([])
  }
})

test('nobody removes an admin of their own rank or above, however they date it', async () => {
  const { laptop, desk, deputy, peer, junior, meet } = await ranks()
  junior.environment.skewMs = -1e10
  await junior.write(kinds.admission.draft(admissionBy(junior, 'junior', { isAdmin: true })))
  await junior.write(kinds.admission.draft(admissionBy(junior, 'deputy', { isAdmin: true })))
  for (const [admin, other] of [
    [junior, deputy],
    [deputy, peer],
    [peer, deputy],
    [deputy, laptop],
    [desk, junior],
  ])
    await removes(admin, other)
  await meet()
  expect(namesAt(desk)).toHaveLength(5)
})

test('what a removed admin did unseen is undone, and those it admitted before stay', async () => {
  const { world, laptop, desk, deputy, junior, meet } = await ranks()
  await removes(laptop, deputy)
  await removes(deputy, desk)
  const puppet = await world.admit(deputy, 'puppet', { isAdmin: true })
  await puppet.write(verdict(false, as('operator')))
  await world.meet(puppet, junior)
  expect(namesAt(junior)).not.toContain('desk')
  await meet()
  for (const station of [laptop, junior, desk]) {
    expect(namesAt(station)).toEqual(['laptop', 'desk', 'peer', 'junior'])
    expect(station.crew.verdicts.on(tree)).toEqual([])
  }
  const chain = [admissionBy(laptop, 'deputy', { isAdmin: true }), admissionBy(deputy, 'late')]
  expect(desk.crew.roster.accepts(identityOf('late').station, chain)).toBe(false)
})

test('the recovery key removes a founder who has removed everyone else', async () => {
  const { laptop, desk, deputy, meet } = await ranks()
  const cut = cutBy(desk, laptop)
  for (const other of [desk, deputy]) await removes(laptop, other)
  await meet()
  for (const key of [desk.identity, identityOf('recovery')]) {
    expect(namesAt(deputy)).toContain('laptop')
    await desk.write(kinds.removal.draft(signRemoval(desk.log.crew, key, cut)))
    await meet()
  }
  expect(namesAt(deputy)).toEqual(['desk', 'deputy', 'peer', 'junior'])
})

test('a new key takes over a name and a rank, and two copies cannot both have them', async () => {
  const { world, laptop, deputy, meet } = await ranks()
  const twin = await deputy.twin()
  await rekeys(deputy, 'first')
  await rekeys(twin, 'second')
  await world.meet(twin, laptop)
  await meet()
  expect(namesAt(laptop)).toEqual(['laptop', 'desk', 'deputy', 'peer', 'junior'])
  expect(laptop.crew.roster.named('deputy')).toMatchObject({
    id: identityOf('first').station,
    admin: true,
    depth: 1,
  })
})

test('a station that returns after a year brings its own records, and nothing that was removed or forgotten', async () => {
  const { world, laptop, sleeper, gone } = await SimulatedCrew.of('laptop', 'sleeper', 'gone')
  const { id } = await laptop.write(memory('old news'))
  await world.meet(laptop, sleeper)
  await sleeper.write(messageTo([laptop], 'unsent'))
  await laptop.write(kinds.forgetting.draft({ persona: 'forge', origin: id, replaces: [id] }))
  await removes(laptop, gone)
  await world.timeline.advance(365 * 86_400_000)
  await world.meet(laptop, await sleeper.restart())
  for (const station of [laptop, sleeper])
    expect([namesAt(station), await remembered(station)]).toEqual([['laptop', 'sleeper'], []])
  expect(await laptop.readMail()).toEqual(['unsent'])
})

test('text that a removed admin has erased is fetched again, and a member can redact only its own', async () => {
  const { world, laptop, desk, deputy, peer } = await ranks()
  const { id } = await laptop.write(messageTo([], 'worth keeping'))
  await world.meet(laptop, desk, deputy, peer)
  await desk.write(kinds.redaction.draft({ record: id }))
  await removes(laptop, deputy)
  await deputy.write(kinds.redaction.draft({ record: id }))
  await world.meet(deputy, peer)
  expect(peer.log.archive.entry(id).text).toBe('')
  await world.meet(desk, laptop, peer)
  for (const { log } of [laptop, desk, peer]) expect(log.archive.entry(id).text).toBe('worth keeping')
})

test('a REJECT counts while a forwarder withholds its text', async () => {
  const { laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
  const { segment } = await laptop.write(verdict(false, as('operator')))
  await desk.take([segment.withBodies(() => new Uint8Array()).bytes])
  expect(desk.crew.verdicts.gate(tree).rejects).toHaveLength(1)
})

test("an old key cannot undo its successor's removal by naming another", async () => {
  const { world, laptop, desk, deputy } = await ranks()
  const stolen = await deputy.twin()
  await rekeys(stolen, 'thief')
  await world.timeline.advance(86_400_000)
  await rekeys(deputy, 'honest')
  await world.meet(deputy, laptop)
  await removes(laptop, { id: identityOf('honest').station })
  await world.meet(stolen, desk)
  await world.meet(desk, laptop)
  expect(namesAt(laptop)).toEqual(['laptop', 'desk', 'peer', 'junior'])
})
