import { expect, onTestFinished, test, vi } from 'vitest'
import { limits } from '../../src/base/limits.ts'
import { theOperator } from '../../src/crew/kernel/kinds.ts'
import { MailboxService } from '../../src/station/mail/mailbox-service.ts'

import { SimulatedCrew } from '../support/simulated-crew.ts'
import { messageTo } from '../support/simulated-station.ts'

test('receipts for a broadcast are held back, but never those for a message to one', async () => {
  const { world, laptop, buildbox } = await SimulatedCrew.of('laptop', 'buildbox')
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] })
  onTestFinished(() => void vi.useRealTimers())
  const mailboxes = new MailboxService({ crew: buildbox.crew, log: buildbox.log })
  const send = async (recipients: number) => {
    await laptop.write(messageTo(Array(recipients).fill(buildbox), 'hello'))
    await world.meet(laptop, buildbox)
  }
  const owesAfter = async (delays: number) => {
    await vi.advanceTimersByTimeAsync(delays * limits.receiptDelayMs)
    await world.timeline.settle()
    return buildbox.crew.receipts.owed.length > 0
  }

  await send(50)
  expect([await owesAfter(49), await owesAfter(1)]).toEqual([true, false])
  mailboxes.markRead(theOperator, mailboxes.unread(theOperator))
  expect(await owesAfter(1)).toBe(true)
  await send(1)
  expect(await owesAfter(1)).toBe(false)
})
