import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { StoreHeader } from '../../src/base/generated/storage.ts'
import { limits } from '../../src/base/limits.ts'
import { encode } from '../../src/base/protobuf.ts'
import { inLogOrder } from '../../src/log/entry.ts'
import { realEnvironment } from '../../src/log/environment.ts'
import { keys } from '../../src/log/keys.ts'
import { latestEntries } from '../../src/log/latest.ts'
import { openLevelStore } from '../../src/log/level-store.ts'
import { Log } from '../../src/log/log.ts'
import { indexInId, isRecordId, keyInId, recordId, segmentKey } from '../../src/log/record-id.ts'
import { type Row, scanAll, startingWith } from '../../src/log/store.ts'
import { Table } from '../../src/log/table.ts'
import { tries } from '../support/effort.ts'
import { MemoryStore } from '../support/memory-store.ts'
import { SimulatedCrew } from '../support/simulated-crew.ts'
import { identityOf } from '../support/simulated-station.ts'
import { note } from './segments.ts'

function levelFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'crewmesh-log-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  return folder
}

test('LevelDB gives back records, keys, heads and the journal after it is reopened', async () => {
  const folder = levelFolder()
  const identity = identityOf('laptop')
  const store = await openLevelStore(folder)
  await expect(openLevelStore(folder)).rejects.toMatchObject({ code: 'locked' })
  const log = await Log.open(store, identity, realEnvironment)
  const first = await log.append(note('first'), 'key')
  const second = await log.append(note('zwölf 🦀\0'))
  await log.close()
  await store.close()

  const reopened = await openLevelStore(folder)
  const again = await Log.open(reopened, identity, realEnvironment)
  expect(again.crew).toBe(first.segment.hash)
  expect((await again.append(note('first'), 'key')).id).toBe(first.id)
  expect((await again.append(note('third'))).segment.parents).toEqual([second.segment.hash])
  const tail = []
  for await (const { sequence, segments } of again.archive.runsAfter(1)) {
    tail.push([sequence, segments[0]?.entries[0]?.text])
  }
  expect(tail).toEqual([
    [2, 'zwölf 🦀\0'],
    [3, 'third'],
  ])
  await reopened.close()
})

test('the store that tests run on answers as LevelDB does', async () => {
  const stores = [await openLevelStore(levelFolder()), new MemoryStore()]
  const key = fc.string({ unit: fc.constantFrom('a', 'b', '/'), minLength: 1, maxLength: 4 })
  const row = fc.tuple(key, fc.option(fc.uint8Array({ minLength: 1 }), { nil: undefined }))
  const limit = fc.oneof(fc.integer({ min: 1, max: 20 }), fc.constant(Number.POSITIVE_INFINITY))
  await fc.assert(
    fc.asyncProperty(fc.array<Row>(row), key, fc.boolean(), limit, async (rows, prefix, reverse, limit) => {
      const answers = stores.map(async (store) => {
        await store.write(rows, { sync: false })
        return [store.get(prefix), await scanAll(store, { ...startingWith(prefix), reverse, limit })]
      })
      const [real, fake] = await Promise.all(answers)
      expect(fake).toEqual(real)
    }),
    tries(),
  )
  await stores[0]?.close()
})

test('a store from a newer release is refused', async () => {
  const store = new MemoryStore()
  await store.write([[keys.header, encode(StoreHeader, { version: 2, id: 'later' })]], { sync: true })
  await expect(Log.open(store, identityOf('laptop'), realEnvironment)).rejects.toMatchObject({
    code: 'newer-format',
  })
})

test('an id gives back its segment and its index', () => {
  const index = fc.nat(limits.segmentRecords - 1)
  fc.assert(
    fc.property(fc.stringMatching(/^[0-9a-f]{64}$/), index, (hash, index) => {
      const id = recordId(segmentKey(hash), index)
      expect([isRecordId(id), keyInId(id), indexInId(id)]).toEqual([true, segmentKey(hash), index])
    }),
    tries(),
  )
})

test('a prefix finds exactly the records whose ids start with it', async () => {
  const { world, laptop } = await SimulatedCrew.of('laptop')
  const ids = (await latestEntries(laptop.log.archive, 1, () => true)).map(({ id }) => id)
  for (let segment = 0; segment < 20; segment++) {
    const writes = Array.from({ length: 300 }, () => laptop.log.append(note('')))
    ids.push(...(await world.timeline.finish(Promise.all(writes))).map(({ id }) => id))
  }
  const prefixes = ids
    .filter((_, index) => index % 97 === 0)
    .flatMap((id) => [id.slice(0, 4), id.slice(0, 9), id])
  for (const prefix of [...prefixes, '0000', 'ffff']) {
    const found = (await laptop.log.archive.find(prefix)).map(({ id }) => id)
    expect(found.sort()).toEqual(ids.filter((id) => id.startsWith(prefix)).sort())
  }
})

test('the latest records are found across stations and logs', async () => {
  const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
  const written = []
  for (let turn = 0; turn < 30; turn++) {
    const author = turn % 5 < 2 ? laptop : desk
    if (turn % 11 === 0) await author.restart()
    written.push(await author.write(note(`${turn}`)))
  }
  await world.meet(laptop, desk)
  const texts = written.sort(inLogOrder).map(({ text }) => text)
  for (const count of [1, 4, 17, 100]) {
    const latest = await latestEntries(desk.log.archive, count, ({ text }) => text !== '')
    expect(latest.map(({ text }) => text)).toEqual(texts.slice(-count))
  }
})

test('view rows that could not be saved go out with the next save', async () => {
  const store = new MemoryStore()
  const table = new Table(store)
  table.put('row/a', 1)
  table.put('row/b', 1)
  store.failure = new Error('no space left on device')
  await expect(table.save()).rejects.toThrow('no space')
  table.put('row/b', 2)
  store.failure = undefined
  await table.save()
  expect(Object.fromEntries(await new Table(store).scan(startingWith('row/')))).toEqual({
    'row/a': 1,
    'row/b': 2,
  })
})
