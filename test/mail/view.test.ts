import fc from 'fast-check'
import { expect, test } from 'vitest'
import { limits } from '../../src/base/limits.ts'
import { kinds } from '../../src/crew/kernel/kinds.ts'
import { leastDelivered, mailboxOf } from '../../src/crew/mail/receipts.ts'
import type { Entry } from '../../src/log/entry.ts'
import { tries } from '../support/effort.ts'
import { SimulatedCrew } from '../support/simulated-crew.ts'
import { messageTo, type SimulatedStation } from '../support/simulated-station.ts'

const deliveryOf = (mail: Entry, { crew }: SimulatedStation, reader: SimulatedStation) =>
  crew.receipts.deliveryTo({ station: reader.id, name: 'operator', assignment: '' }, mail)

test('laptop and desk are never online together, and laptop still sees queued, stored and read', async () => {
  const { world, laptop, relay, desk } = await SimulatedCrew.of('laptop', 'relay', 'desk')
  const writes = ['one', 'two'].map((text) => laptop.log.append(messageTo([desk], text)))
  const sent = await world.timeline.finish(Promise.all(writes))
  const afterRoundTrip = async (atDesk: () => Promise<unknown>) => {
    await world.meet(laptop, relay)
    await world.meet(relay, desk)
    await atDesk()
    await world.meet(relay, desk)
    await world.meet(laptop, relay)
    return sent.map((mail) => deliveryOf(mail, laptop, desk))
  }
  expect(await afterRoundTrip(() => relay.sendReceipts())).toEqual(['queued', 'queued'])
  expect(await afterRoundTrip(() => desk.sendReceipts())).toEqual(['stored', 'stored'])
  expect(await afterRoundTrip(() => desk.readMail(1))).toEqual(['read', 'stored'])
  expect(await relay.readMail()).toEqual([])
  expect(leastDelivered(['read', 'stored'])).toBe('stored')
})

test('mailboxes are read apart, and naming one twice delivers once', async () => {
  const { desk } = await SimulatedCrew.of('desk')
  const forge = { station: desk.id, name: 'forge', assignment: '' }
  const atWork = { ...forge, assignment: '1'.repeat(40) }
  const sent = await desk.write(
    kinds.message.draft(
      { to: [forge, forge, atWork], all: false, urgent: false, reply: '', chain: '', turns: 0, about: '' },
      'hi',
    ),
  )
  const { mail } = desk.crew
  const unread = () => [forge, atWork].map((to) => mail.unread(mailboxOf(to)).entries.length)
  expect(unread()).toEqual([1, 1])
  mail.markRead('forge', [sent])
  expect(unread()).toEqual([0, 1])
})

test('a receipt that was owed at a crash is sent after it, once', async () => {
  const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
  await laptop.write(messageTo([desk], 'hi'))
  await world.meet(laptop, desk)
  await desk.crash().start()
  expect(desk.crew.receipts.owed).toHaveLength(1)
  await desk.sendReceipts()
  await desk.crash().start()
  expect(desk.crew.receipts.owed).toEqual([])
})

test('old mail that arrives late does not push newer mail out of a short listing', async () => {
  const { world, laptop, buildbox, desk } = await SimulatedCrew.of('laptop', 'buildbox', 'desk')
  await buildbox.write(messageTo([desk], 'old'))
  await laptop.write(messageTo([desk], 'newer'))
  await world.meet(laptop, desk)
  await laptop.write(messageTo([desk], 'new'))
  await world.meet(laptop, desk)
  await world.meet(buildbox, desk)
  expect(desk.crew.mail.all('operator', 1).map(({ text }) => text)).toEqual(['new'])
  expect(desk.crew.mail.oldestUnread('operator', 1, () => true).map(({ text }) => text)).toEqual(['old'])
})

test('pages of unread mail hold each message once, in order', async () => {
  const { world, desk } = await SimulatedCrew.of('desk')
  const texts = Array.from({ length: limits.segmentRecords + 10 }, (_, index) => `${index}`)
  await world.timeline.finish(Promise.all(texts.map((text) => desk.log.append(messageTo([desk], text)))))
  const first = desk.crew.mail.unread('operator', 0, 1)
  const second = desk.crew.mail.unread('operator', first.next, 1)
  expect(second.entries).not.toEqual([])
  expect([...first.entries, ...second.entries].map(({ text }) => text)).toEqual(texts)
})

test('desk reads one history of a forked log, is restored, and reads the other: both stay read', async () => {
  const { world, laptop, relay, desk } = await SimulatedCrew.of('laptop', 'relay', 'desk')
  const twin = await laptop.twin()
  const backup = desk.backUp()
  const sent = [await laptop.write(messageTo([desk], 'left')), await twin.write(messageTo([desk], 'right'))]
  await world.meet(laptop, desk)
  expect(await desk.readMail()).toEqual(['left'])
  await world.meet(desk, relay)
  await desk.restore(backup)
  await world.meet(twin, desk)
  expect(await desk.readMail()).toEqual(['right'])
  await world.meet(desk, relay)
  expect(await desk.readMail()).toEqual([])
  expect(sent.map((mail) => deliveryOf(mail, relay, desk))).toEqual(['read', 'read'])
})

test('exactly what was read counts as read, through limits, forks, restarts and restores', async () => {
  const act = fc.constantFrom(
    'send',
    'send',
    'send',
    'meet',
    'meet',
    'read',
    'read',
    'fork',
    'restart',
    'crash',
    'backUp',
    'restore',
  )
  const schedule = fc.array(fc.tuple(act, fc.nat(5)), { maxLength: 40, size: 'max' })
  const property = fc.asyncProperty(schedule, async (steps) => {
    const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
    const senders = [laptop, await laptop.twin()]
    const formerDesks: SimulatedStation[] = []
    const sent: Entry[] = []
    const read = new Set<string>()
    let backup = desk.backUp()
    for (const [act, number] of steps) {
      const sender = senders[number % senders.length] as SimulatedStation
      if (act === 'send') {
        const writes = [0, 1].map((offset) => sender.log.append(messageTo([desk], `${sent.length + offset}`)))
        sent.push(...(await world.timeline.finish(Promise.all(writes))))
      }
      if (act === 'meet') await world.meet(sender, desk)
      if (act === 'read') for (const text of await desk.readMail(number + 1)) read.add(text)
      const oldest = desk.crew.mail.oldestUnread('operator', number + 1, () => true)
      const unread = desk.crew.mail.unread('operator').entries
      expect(oldest.map(({ id }) => id)).toEqual(unread.slice(0, number + 1).map(({ id }) => id))
      if (act === 'fork') senders.push(await sender.twin())
      if (act === 'restart') await sender.restart()
      if (act === 'crash') await desk.crash(number).start()
      if (act === 'backUp') backup = desk.backUp()
      if (act === 'restore') {
        formerDesks.push(await (await world.replicaOf('desk', desk)).restore(desk.backUp()))
        await desk.restore(backup)
      }
    }
    await world.meet(...senders, ...formerDesks, desk)
    const texts = (entries: Entry[]) => entries.map(({ text }) => text).sort()
    expect(texts(sent.filter((mail) => deliveryOf(mail, laptop, desk) === 'read'))).toEqual([...read].sort())
    expect((await desk.readMail()).sort()).toEqual(texts(sent.filter(({ text }) => !read.has(text))))
    expect(await desk.readMail()).toEqual([])
  })
  await fc.assert(property, tries(25))
})
