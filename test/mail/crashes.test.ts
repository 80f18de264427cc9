import { expect, test } from 'vitest'
import { converged, shared, startCrew, type TestStation, textsOf } from '../support/stations.ts'

let sender: TestStation
let recipient: TestStation

shared(async () => {
  ;[sender, recipient] = await startCrew('sender', 'recipient')
})

const send = (text: string) => sender.client.message({ to: recipient.address, text, key: text })

test('a link that is cut before the acknowledgement leaves one message, and its true state', async () => {
  recipient.signal('SIGSTOP')
  const { id } = await send('once')
  sender.signal('SIGSTOP')
  recipient.signal('SIGCONT')
  await expect.poll(() => recipient.client.inbox().then(textsOf)).toEqual(['once'])
  await sender.kill()

  await sender.start()
  expect(await send('once')).toMatchObject({ id })
  await converged(sender, recipient)
  expect(await sender.client.delivery({ id })).toMatchObject({ state: 'read' })
  expect(textsOf(await recipient.client.inbox({ all: true }))).toEqual(['once'])
})

test.for(['sender', 'recipient'])('killing the %s under load loses and repeats nothing', async (name) => {
  const victim = name === 'sender' ? sender : recipient
  const lanes = Array.from({ length: 16 }, (_, lane) =>
    Array.from({ length: 100 }, (_, number) => `${name} ${lane} ${number}`),
  )
  const acknowledged = new Map<string, string>()
  const sendLane = async (texts: string[]) => {
    for (const text of texts) {
      acknowledged.set(text, (await send(text)).id)
      if (acknowledged.size === 700) victim.signal('SIGKILL')
    }
  }
  const outcomes = await Promise.all(lanes.map((texts) => sendLane(texts).catch(({ code }) => code)))
  expect(new Set(outcomes)).toEqual(new Set([victim === sender ? 'outcome-unknown' : undefined]))
  await victim.kill()
  await victim.start()
  await converged(sender, recipient)
  const survivors = await recipient.client.inbox()
  const survivorIds = new Map(survivors.map(({ text, id }) => [text, id]))
  expect([...acknowledged].filter(([text, id]) => survivorIds.get(text) !== id)).toEqual([])

  // A caller that does not know what counted sends everything again.
  await Promise.all(lanes.flat().map(send))
  await converged(sender, recipient)
  const texts = textsOf([...survivors, ...(await recipient.client.inbox())])
  expect(lanes.map((_, lane) => texts.filter((text) => text.startsWith(`${name} ${lane} `)))).toEqual(lanes)
})
