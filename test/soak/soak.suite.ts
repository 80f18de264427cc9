import { randomBytes, randomInt } from 'node:crypto'
import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { expect, test, vi } from 'vitest'
import { restartWith, seenBy, throughDoorway } from '../support/faults.ts'
import { bytesOf, converged, startCrew, TestStation, temporaryFolder } from '../support/stations.ts'

const timeout = 30 * 60_000

test('200 kills under load lose nothing that was acknowledged, and repeat nothing', { timeout }, async () => {
  const stations = await startCrew('one', 'two', 'three')
  const sent = new Map<string, string[]>()
  let isOver = false
  const lane = async (from: TestStation, name: string) => {
    const acknowledged = sent.set(name, []).get(name)
    while (!isOver) {
      // After a kill the same key is sent again, as a careful caller would.
      const text = `${name} ${acknowledged.length}`
      await from.client.message({ to: 'all', text, key: text }).then(
        () => acknowledged.push(text),
        () => delay(20),
      )
      await delay(randomInt(40))
    }
  }
  const load = stations.flatMap((from) => [1, 2, 3, 4].map((number) => lane(from, `${from.name}/${number}`)))
  for (let kills = 0; kills < 200; kills++) {
    await delay(randomInt(200))
    const victim = stations[randomInt(3)]
    await victim.kill()
    await victim.start()
  }
  isOver = true
  await Promise.all(load)
  await converged(...stations)
  for (const { name, client } of stations) {
    const inbox = (await client.inbox()).map(({ text }) => text)
    for (const [lane, texts] of sent)
      if (!lane.startsWith(name))
        expect(
          inbox.filter((text) => text.startsWith(`${lane} `) && text !== `${lane} ${texts.length}`),
        ).toEqual(texts)
  }
  console.log(`${[...sent.values()].flat().length} messages were acknowledged.`)
})

test('a transfer that is cut, or frozen in one direction, 500 times resumes each time', {
  timeout,
}, async () => {
  const { box, laptop, door } = await throughDoorway()
  const content = randomBytes(2 ** 27 + 2 ** 22)
  // Room for one piece of 256 KiB on each connection.
  Object.assign(door, { cutAfter: 300_000, freezes: () => door.cuts % 100 === 0 })
  const { id } = await box.client.reportSend({ to: 'all', topic: 'large', content })
  await expect
    .poll(
      () =>
        laptop.client.reportShow({ id }).then(
          ({ here }) => here,
          () => false,
        ),
      { timeout, interval: 500 },
    )
    .toBe(true)
  expect((await bytesOf(laptop.client.reportRead({ id }))).equals(content)).toBe(true)
  expect(door.cuts).toBeGreaterThanOrEqual(500)
  expect(door.bytes).toBeLessThan(2 * content.length)
})

test('20 stations on one address that start together are all linked within 15 s', { timeout }, async () => {
  const stations = await startCrew('hub')
  while (stations.length < 20) stations.push(await new TestStation(`s${stations.length}`).join(stations[0]))
  await converged(...stations)
  await Promise.all(stations.map((one) => one.stop()))
  const startedMs = performance.now()
  await Promise.all(stations.map((one) => one.start()))
  const upMs = performance.now()
  await converged(...stations)
  console.log(
    `Started in ${Math.round(upMs - startedMs)} ms, and all linked ${Math.round(performance.now() - upMs)} ms later.`,
  )
  expect(performance.now() - upMs).toBeLessThan(15_000)
})

test('100,000 messages and 2,000 reconnects leave heap and descriptors within 10% of their warm level', {
  timeout,
}, async () => {
  const { box, laptop, door } = await throughDoorway()
  const file = join(temporaryFolder(), 'heap')
  for (const one of [box, laptop]) await restartWith(one, { TEST_HEAP_FILE: file })
  const churn = async (rounds: number) => {
    for (let round = 0; round < rounds; round++) {
      door.cut()
      const send = (wait: boolean) =>
        box.client.message({ to: laptop.address, text: randomBytes(128).toString('hex'), wait })
      await Promise.all(Array.from({ length: 50 }, (_, index) => send(index === 49)))
    }
  }
  const measure = async ({ pid }: TestStation) => {
    // Long enough for every dead connection's timers to run out.
    await delay(12_000)
    rmSync(file, { force: true })
    process.kill(pid, 'SIGUSR2')
    const heap = await vi.waitUntil(() => Number(readFileSync(file, { flag: 'a+' })), { timeout: 10_000 })
    const descriptors = readdirSync(`/proc/${pid}/fd`).length
    return { heap, descriptors }
  }
  await churn(400)
  const warm = [await measure(box), await measure(laptop)]
  await churn(2000)
  const late = [await measure(box), await measure(laptop)]
  console.log({ warm, late })
  expect((await seenBy(box, 'laptop')).online).toBe(true)
  for (const [index, figures] of late.entries())
    for (const [what, value] of Object.entries(figures))
      expect(value, what).toBeLessThan(1.1 * warm[index][what])
})
