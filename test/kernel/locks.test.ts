import { setImmediate as nextTurn } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { Locks } from '../../src/station/kernel/locks.ts'

test('actions under one name run in order, even after a failure, and other names do not wait', async () => {
  const locks = new Locks()
  const first = Promise.withResolvers()
  const ran = []
  const results = Promise.allSettled([
    locks.run('a', () => first.promise),
    locks.run('a', async () => ran.push('second')),
    locks.run('b', async () => ran.push('other')),
  ])
  await nextTurn()
  expect(ran).toEqual(['other'])
  first.reject(new Error('a bug'))
  expect((await results).map(({ status }) => status)).toEqual(['rejected', 'fulfilled', 'fulfilled'])
  expect(ran).toEqual(['other', 'second'])
})
