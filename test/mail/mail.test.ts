import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { beforeEach, expect, test } from 'vitest'
import { limits } from '../../src/base/limits.ts'
import { connect } from '../../src/client/index.ts'
import {
  converged,
  refusal,
  shared,
  startCrew,
  type TestStation,
  take,
  textsOf,
} from '../support/stations.ts'

let ash: TestStation
let birch: TestStation
let cedar: TestStation

shared(async () => {
  ;[ash, birch, cedar] = await startCrew('ash', 'birch', 'cedar')
})

beforeEach(async () => {
  await Promise.all([ash, birch, cedar].map((station) => station.pid || station.start()))
  await converged(ash, birch, cedar)
  await Promise.all([ash, birch, cedar].map(({ client }) => client.inbox()))
})

const stateAt = (station: TestStation, id: string) => async () =>
  (await station.client.delivery({ id })).state

test('a misspelt recipient is refused with the valid names, and nobody else on the list gets the message', async () => {
  const { code, message } = await refusal(
    ash.client.message({ to: `${cedar.address},operator@brich`, text: 'lost' }),
  )
  expect(code).toBe('unknown-name')
  expect(message).toContain('operator@ash, operator@birch, operator@cedar')
  expect(await refusal(ash.client.message({ to: 'operator', text: 'lost' }))).toMatchObject({
    code: 'ambiguous',
  })
  await ash.client.message({ to: cedar.address, text: 'kept', wait: true })
  expect(textsOf(await cedar.client.inbox())).toEqual(['kept'])
})

test('mail for a stopped station is queued, then stored, then read, and arrives once', async () => {
  await birch.stop()
  const sent = await ash.client.message({ to: 'Operator@BIRCH', text: 'later', wait: true, timeoutMs: 100 })
  expect(sent.state).toBe('queued')
  await birch.start()
  expect(await ash.client.delivery({ id: sent.id.slice(0, 12), wait: true })).toMatchObject({
    state: 'stored',
  })
  expect(await birch.client.inbox()).toMatchObject([{ id: sent.id, from: ash.address, to: birch.address }])
  await expect.poll(stateAt(ash, sent.id)).toBe('read')

  await birch.kill()
  await birch.start()
  expect(await birch.client.inbox()).toEqual([])
  expect(textsOf(await birch.client.inbox({ all: true, limit: 1 }))).toEqual(['later'])
})

test('mail and its receipt pass through a third station', async () => {
  await birch.stop()
  const { id } = await ash.client.message({ to: birch.address, text: 'by way of cedar' })
  await converged(ash, cedar)
  expect(await stateAt(ash, id)()).toBe('queued')
  await ash.stop()

  await birch.start()
  await converged(birch, cedar)
  expect(textsOf(await birch.client.inbox())).toEqual(['by way of cedar'])
  await converged(birch, cedar)
  await birch.stop()

  await ash.start()
  await expect.poll(stateAt(ash, id)).toBe('read')
})

test('mail to several has the state of the one it has least reached', async () => {
  const { id, state } = await ash.client.message({
    to: `${birch.address}, ${cedar.address},${birch.address}`,
    text: 'both',
    wait: true,
  })
  expect(state).toBe('stored')
  expect(textsOf(await birch.client.inbox())).toEqual(['both'])
  await expect
    .poll(() => ash.client.delivery({ id }))
    .toEqual({
      id,
      state: 'stored',
      recipients: [
        { to: birch.address, state: 'read' },
        { to: cedar.address, state: 'stored' },
      ],
    })
})

test('mail to all reaches everyone but its sender', async () => {
  await birch.client.message({ to: 'all', text: 'everyone', urgent: true, wait: true })
  for (const { client } of [ash, cedar])
    expect(await client.inbox()).toMatchObject([{ from: birch.address, to: 'all', urgent: true }])
  expect(await birch.client.inbox()).toEqual([])
})

test('a reply is awaited, and the asker cannot answer itself', async () => {
  const { id } = await ash.client.message({ to: birch.address, text: 'ready?', wait: true })
  await ash.client.message({ to: birch.address, text: 'well?', reply: id })
  expect(await ash.client.awaitReply({ id, timeoutMs: 20 })).toBeNull()
  const reply = ash.client.awaitReply({ id })
  await birch.client.message({ to: ash.address, text: 'yes', reply: id.slice(0, 12) })
  expect(await reply).toMatchObject({ from: birch.address, text: 'yes', reply: id })
  const stray = ash.client.message({ to: birch.address, text: 'what?', reply: 'f'.repeat(40) })
  expect(await refusal(stray)).toMatchObject({ code: 'unknown-id' })
})

test('100 KB of awkward text arrives as it was sent, and none of it runs', async () => {
  const marker = join(birch.home, 'ran')
  const line = `\uFEFF \`touch ${marker}\` $(touch ${marker}) "'\\ 👩‍🚀 \x1b[2J\x1b]0;x\x07\0\u2028\r\n\n`
  const text = line.repeat(Math.ceil(100_000 / line.length))
  await ash.client.message({ to: birch.address, text, wait: true })
  expect(textsOf(await birch.client.inbox())).toEqual([text])
  expect(existsSync(marker)).toBe(false)
})

test('the longest text arrives, and a longer or empty one is refused without costing the connection', async () => {
  const send = (text: string) => ash.client.message({ to: birch.address, text, wait: true })
  expect(await refusal(send(' \n'))).toMatchObject({ code: 'usage' })
  for (const length of [limits.textBytes + 1, 2 * limits.requestBytes])
    expect(await refusal(send('x'.repeat(length)))).toMatchObject({ code: 'too-large' })
  const longest = '\x01'.repeat(limits.textBytes)
  await send(longest)
  expect(textsOf(await birch.client.inbox()).map((text) => text === longest)).toEqual([true])
})

test('a key repeats only the same message to the same recipient', async () => {
  const send = (to: TestStation, text: string) =>
    ash.client.message({ to: to.address, text, key: 'k', wait: true })
  const [first, second] = await Promise.all([send(birch, 'once'), send(birch, 'once')])
  expect(second.id).toBe(first.id)
  expect(await refusal(send(birch, 'other words'))).toMatchObject({ code: 'key-reused' })
  await send(cedar, 'once')
  for (const { client } of [birch, cedar]) expect(textsOf(await client.inbox())).toEqual(['once'])
})

test('only the mail that was taken is marked as read', async () => {
  const texts = ['one', 'two', 'three', 'four', 'five']
  await Promise.all(texts.map((text) => ash.client.message({ to: birch.address, text, wait: true })))
  expect(textsOf(await birch.client.inbox({ limit: 1 }))).toEqual(['one'])
  for await (const { text } of birch.client.followInbox()) if (text === 'three') break

  const other = await connect({ home: birch.home })
  expect(textsOf(await take(other.followInbox(), 1))).toEqual(['four'])
  await other.close()
  expect(textsOf(await birch.client.inbox())).toEqual(['five'])
})

test('a followed inbox can be left while it waits, and takes nothing afterwards', async () => {
  const following = birch.client.followInbox()
  await ash.client.message({ to: birch.address, text: 'first' })
  await take(following, 1)
  const waiting = following.next()
  await following.return()
  expect(await waiting).toMatchObject({ done: true })
  await ash.client.message({ to: birch.address, text: 'second', wait: true })
  expect(textsOf(await birch.client.inbox())).toEqual(['second'])
})

test('followed history has every event once, with or without the past', async () => {
  const burst = (round: number) =>
    [ash, birch, cedar].map(({ client, name }) => client.message({ to: 'all', text: `${name} ${round}` }))
  await converged(ash, birch, cedar)
  const past = (await cedar.client.history()).map(({ id }) => id)
  const onlyNew = cedar.client.followHistory()
  const sent = await Promise.all(burst(0))
  const withPast = take(cedar.client.followHistory({ limit: 10_000 }), past.length + 90)
  for (let round = 1; round < 30; round++) sent.push(...(await Promise.all(burst(round))))

  const sortedIds = (events: { id: string }[]) => events.map(({ id }) => id).sort()
  expect(sortedIds(await take(onlyNew, 90))).toEqual(sortedIds(sent))
  expect(sortedIds(await withPast)).toEqual([...past, ...sortedIds(sent)].sort())
  await converged(ash, birch, cedar)
  const history = await ash.client.history()
  expect(history.slice(0, 3).map(({ kind }) => kind)).toEqual(['founding', 'admission', 'admission'])
  expect(await birch.client.history({ limit: 40 })).toEqual(history.slice(-40))
})

test('20 processes on two stations send 50 messages each to one inbox', async () => {
  const script = fileURLToPath(new URL('mail-sender.js', import.meta.url))
  const senders = Array.from({ length: 20 }, (_, index) => ({
    name: `sender${index}`,
    at: index % 2 ? ash : birch,
  }))
  const following = cedar.client.followInbox()
  const [received] = await Promise.all([
    take(following, 1000),
    ...senders.map(({ name, at }) =>
      promisify(execFile)(process.execPath, [script, at.home, cedar.address, name, '50']),
    ),
  ])
  await following.return()

  for (const { name } of senders) {
    expect(textsOf(received).filter((text) => text.startsWith(`${name} `))).toEqual(
      Array.from({ length: 50 }, (_, number) => `${name} ${number}`),
    )
  }
  await converged(ash, birch, cedar)
  expect(await cedar.client.inbox()).toEqual([])
})
