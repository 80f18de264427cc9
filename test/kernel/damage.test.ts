import { randomBytes } from 'node:crypto'
import { readdirSync, rmSync, statSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { converged, startCrew, type TestStation, textsOf } from '../support/stations.ts'

/** A start turns what the last one wrote into a table file. */
async function cutFirstTable(station: TestStation, store: string): Promise<void> {
  await station.stop()
  const folder = join(station.home, store)
  const path = join(
    folder,
    readdirSync(folder)
      .filter((name) => name.endsWith('.ldb'))
      .sort()[0],
  )
  truncateSync(path, Math.floor(statSync(path).size / 2))
}

test('a log with a truncated table is set aside and refilled, and keeps what no peer had', async () => {
  const [desk, laptop] = await startCrew('desk', 'laptop')
  const texts = Array.from({ length: 50 }, () => randomBytes(500).toString('hex'))
  for (const text of texts) await laptop.client.message({ to: desk.address, text })
  await converged(desk, laptop)
  await Promise.all([desk.stop(), laptop.stop()])
  await laptop.start()
  await laptop.client.message({ to: desk.address, text: 'only here' })
  await cutFirstTable(laptop, 'log')

  await laptop.start()
  expect((await laptop.client.status()).problem).toContain('damaged or lost')
  expect(readdirSync(laptop.home).filter((name) => name.startsWith('log.damaged'))).toHaveLength(1)
  await desk.start()
  await expect
    .poll(async () => textsOf(await desk.client.inbox({ all: true })))
    .toEqual([...texts, 'only here'])
  await converged(desk, laptop)
  expect((await laptop.client.status()).problem).toBe(null)
})

test('damaged views are rebuilt, and a lost log comes back from the crew', async () => {
  const [desk, laptop] = await startCrew('desk', 'laptop')
  await desk.client.message({ to: laptop.address, text: 'kept', wait: true })
  for (const damage of [
    () => cutFirstTable(laptop, 'views'),
    () => laptop.stop().then(() => rmSync(join(laptop.home, 'log'), { recursive: true })),
  ]) {
    await laptop.stop()
    await laptop.start()
    await damage()
    await laptop.start()
    await converged(desk, laptop)
    expect(textsOf(await laptop.client.inbox({ all: true }))).toEqual(['kept'])
  }
})
