import { randomBytes } from 'node:crypto'
import { expect, test } from 'vitest'
import { turnstile } from '../assignments/project.ts'
import { runCli } from '../support/cli.ts'
import { doorway, hide, restartWith, seenBy, throughDoorway } from '../support/faults.ts'
import { bytesOf, converged, refusal, startCrew, TestStation, take, textsOf } from '../support/stations.ts'
import { visit } from '../support/visitor.ts'

test('two stations that can reach only a third talk through it, again after it restarts, and an outsider cannot', async () => {
  const [hub, laptop, box] = await startCrew('hub', 'laptop', 'box')
  const slow = turnstile()
  await box.client.personaAdd({ name: 'harbor', run: `echo first; ${slow.command}; echo second` })
  // The two move to new ports, so that the address that each has for the other leads nowhere.
  await box.stop()
  await hide(laptop, '127.0.0.1:0')
  await hide(box, '127.0.0.1:0')
  await converged(hub, laptop, box)
  await expect
    .poll(() => seenBy(laptop, 'box'))
    .toMatchObject({ route: 'relayed', roundTripMs: expect.any(Number) })
  expect((await runCli(['status'], laptop)).stdout).toMatch(
    /hub +online +direct, [\d.]+ ms.*box +online +relayed/s,
  )

  const { id } = await laptop.client.summon({ persona: 'harbor' })
  const screen = laptop.client.screen({ name: id, follow: true })
  expect(String((await take(screen, 1))[0])).toBe('first\n')
  await hub.kill()
  await hub.start()
  const content = randomBytes(2 ** 25)
  let resume = () => {}
  const opened = Promise.withResolvers()
  const sending = box.client.reportSend({
    to: laptop.address,
    topic: 'live',
    onOpen: opened.resolve,
    content: (async function* () {
      yield content
      await new Promise((resolve) => {
        resume = resolve
      })
    })(),
  })
  const report = await opened.promise
  await expect
    .poll(() =>
      laptop.client.reportShow({ id: report }).then(
        () => true,
        () => false,
      ),
    )
    .toBe(true)
  // Only its writer has an open report, so this one comes through the relay.
  const chunks = []
  for await (const chunk of laptop.client.reportRead({ id: report, follow: true })) {
    chunks.push(chunk)
    if (chunks.reduce((sum, { length }) => sum + length, 0) === content.length) resume()
  }
  await sending
  expect(Buffer.concat(chunks).equals(content)).toBe(true)
  slow.open()
  expect(String(await bytesOf(screen))).toBe('second\n')

  const { node, connection } = await visit(hub)
  const [hubId, boxId] = await Promise.all(
    [hub, box].map(async ({ client }) => (await client.status()).stationId),
  )
  await expect(node.relay.dial(hubId, boxId, AbortSignal.timeout(20_000))).rejects.toThrow(
    'PERMISSION_DENIED',
  )
  const hop = await connection.newStream('/libp2p/circuit/relay/0.2.0/hop')
  const [reserve, denied] = ['020800', '05080228ca01']
  hop.send(Buffer.from(reserve, 'hex'))
  expect(Buffer.from((await take(hop[Symbol.asyncIterator](), 1))[0].subarray()).toString('hex')).toBe(denied)

  await box.stop()
  await box.start({ announce: [] })
  await expect.poll(() => seenBy(laptop, 'box')).toMatchObject({ route: 'direct' })
})

test('a station is reached by a name and through a forwarded port, and a failed join says what to do', async () => {
  const [hub] = await startCrew('hub')
  const forward = await doorway((await hub.client.status()).listen)
  await hub.stop()
  expect(await refusal(hub.start({ announce: ['http://box/'] }))).toMatchObject({ code: 'usage' })
  await hub.start({ announce: [forward.address.replace('127.0.0.1', 'localhost')] })
  await converged(hub, await new TestStation('laptop').join(hub))
  expect(forward.bytes).toBeGreaterThan(0)

  await hide(hub)
  expect((await refusal(new TestStation('late').join(hub))).message).toMatch(
    /127\.0\.0\.1:\d+ failed.*--announce/,
  )
})

test('a transfer that is cut again and again resumes where it was', async () => {
  const { box, laptop, door } = await throughDoorway()
  const content = randomBytes(2 ** 23)
  door.cutAfter = 2 ** 20
  const { id } = await box.client.reportSend({ to: 'all', topic: 'large', content })
  await expect
    .poll(
      () =>
        laptop.client.reportShow({ id }).then(
          ({ here }) => here,
          () => false,
        ),
      { timeout: 90_000 },
    )
    .toBe(true)
  expect((await bytesOf(laptop.client.reportRead({ id }))).equals(content)).toBe(true)
  expect(door.cuts).toBeGreaterThanOrEqual(7)
})

test('with clocks a day fast and a day slow, a later edit wins, nothing is dropped, and status names the skew', async () => {
  const [laptop, fast, slow] = await startCrew('laptop', 'fast', 'slow')
  await restartWith(fast, { TEST_SKEW_MS: '86400000' })
  await restartWith(slow, { TEST_SKEW_MS: '-86400000' })
  const { id } = await fast.client.memoryAdd({ persona: 'all', text: 'first' })
  await converged(laptop, fast, slow)
  await slow.client.memoryEdit({ id, text: 'second' })
  for (const one of [fast, slow]) await one.client.message({ to: laptop.address, text: one.name })
  await converged(laptop, fast, slow)
  for (const { client } of [laptop, fast, slow])
    expect(textsOf(await client.memorySearch({ persona: 'all' }))).toEqual(['second'])
  expect(textsOf(await laptop.client.inbox()).sort()).toEqual(['fast', 'slow'])
  await expect
    .poll(async () => (await runCli(['status'], laptop)).stdout)
    .toMatch(/24 h ahead.*24 h behind|24 h behind.*24 h ahead/s)
})
