import { expect, test } from 'vitest'
import type { Step } from './acts.ts'
import { runSeed, simulate } from './simulate.ts'

test('the promises hold for seeds 0 to 149', async () => {
  for (let seed = 0; seed < 150; seed++) await runSeed(seed)
})

test('over links that hold, what is shared is not sent again, and what is new at most twice', async () => {
  const writes = (count: number, stations: number) =>
    Array.from({ length: count }, (_, index): Step[] => [
      ['write', index % stations, 0, 0],
      ['wait', 0, 0, 2],
    ]).flat()
  const chain = [0, 1, 2, 3].map((station): Step => ['connect', station, station + 1, 2])
  const sentIn = async (schedule: Step[]) =>
    (await simulate(schedule)).world.network.wires.flatMap((wire) => wire.segments).length
  const shared: Step[] = [...writes(40, 1), ...chain, ['wait', 0, 0, 9]]
  const receivers = 5
  const [idle, once] = [await sentIn([]), await sentIn(shared)]
  expect(once - idle).toBe(40 * receivers)
  // A push that overtakes its parent is sent again in a run.
  expect(
    (await sentIn([...shared, ['connect', 0, 4, 2], ['connect', 1, 3, 2], ...writes(20, 5)])) - once,
  ).toBeLessThanOrEqual(2 * 20 * receivers)
})
