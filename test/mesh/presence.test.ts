import { expect, test } from 'vitest'
import { Redialler } from '../../src/mesh/redialler.ts'
import { converged, loopback, shared, startCrew, type TestStation, textsOf } from '../support/stations.ts'

let desk: TestStation
let laptop: TestStation

shared(async () => {
  ;[desk, laptop] = await startCrew('desk', 'laptop')
})

const laptopAsSeen = async () => (await desk.client.status()).stations.find(({ name }) => name === 'laptop')

test('a stopped station is shown as offline with the reason, and is found again on a new port', async () => {
  await laptop.stop()
  await expect
    .poll(laptopAsSeen)
    .toMatchObject({ online: false, problem: expect.stringContaining('refused') })
  await laptop.start({ listen: loopback })
  await converged(desk, laptop)

  // With the desk on a new port too, only the laptop's announced address can bring them together.
  await desk.kill()
  await desk.start({ listen: loopback })
  await expect.poll(laptopAsSeen).toMatchObject({ online: true, problem: null })
})

test('a frozen station is shown as offline, and gets its mail when it wakes', async () => {
  await converged(desk, laptop)
  laptop.signal('SIGSTOP')
  const { id } = await desk.client.message({ to: laptop.address, text: 'wake up' })
  await expect.poll(laptopAsSeen).toMatchObject({ online: false })
  expect(await desk.client.delivery({ id })).toMatchObject({ state: 'queued' })
  laptop.signal('SIGCONT')
  await converged(desk, laptop)
  expect(textsOf(await laptop.client.inbox())).toEqual(['wake up'])
})

test('a station does not count as tried while a dial to it is still under way', async () => {
  const dial = Promise.withResolvers<void>()
  const redialler = new Redialler(
    () => true,
    () => dial.promise,
  )
  void redialler.dialNow('desk')
  const problem = redialler.dialNow('desk').then(() => redialler.problemWith('desk'))
  setImmediate(() => dial.reject(new Error('no answer')))
  expect(await problem).toBe('no answer')
  redialler.stop()
})
