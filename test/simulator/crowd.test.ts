import { expect, test } from 'vitest'
import { simulateCrowd } from './crowd.ts'

test('in a crew of 100, a broadcast reaches all who are on within a simulated second, once each, over few links', async () => {
  const crowd = await simulateCrowd(100, 50)
  expect(crowd.digests).toBe(1)
  expect(crowd.slowestMs).toBeLessThan(1000)
  expect(crowd.copiesEach).toBeLessThan(2)
  expect(crowd.mostLinks).toBeLessThanOrEqual(20)
})

test('the ring closes over half of a crew being off', async () => {
  expect((await simulateCrowd(60, 2)).digests).toBe(1)
})
