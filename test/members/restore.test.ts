import { cpSync, rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import { homeLayout } from '../../src/base/home.ts'
import { kinds } from '../../src/crew/kernel/kinds.ts'
import { realEnvironment } from '../../src/log/environment.ts'
import { identityFromSeed } from '../../src/log/identity.ts'
import { openLevelStore } from '../../src/log/level-store.ts'
import { Log } from '../../src/log/log.ts'
import { loadSeed } from '../../src/station/kernel/settings.ts'
import { bytesOf, converged, startCrew, temporaryFolder, textsOf } from '../support/stations.ts'

/** Returns a function that puts the home back as it is now. */
function backUp(home: string): () => void {
  const backup = temporaryFolder()
  cpSync(home, backup, { recursive: true })
  return () => {
    rmSync(home, { recursive: true })
    cpSync(backup, home, { recursive: true })
  }
}

test('a home restored from an old backup and written to offline ends with every record, as do its peers', async () => {
  const [desk, laptop] = await startCrew('desk', 'laptop')
  await laptop.stop()
  const restore = backUp(laptop.home)
  await laptop.start()
  await laptop.client.message({ to: desk.address, text: 'after the backup', wait: true })
  const report = await laptop.client.reportSend({ to: desk.address, topic: 'notes', content: 'kept' })
  await expect.poll(() => desk.client.reportShow({ id: report.id }).then(({ here }) => here)).toBe(true)
  await desk.client.message({ to: laptop.address, text: 'read before the restore', wait: true })
  await laptop.client.inbox()
  await desk.client.message({ to: laptop.address, text: 'still unread', wait: true })
  await Promise.all([desk.stop(), laptop.stop()])

  restore()
  await laptop.start()
  await laptop.client.message({ to: desk.address, text: 'after the restore' })
  await desk.start()
  await converged(desk, laptop)

  expect(textsOf(await desk.client.inbox())).toEqual(['after the backup', 'notes', 'after the restore'])
  expect(textsOf(await laptop.client.inbox())).toEqual(['still unread'])
  expect(await laptop.client.history()).toEqual(await desk.client.history())
  expect(String(await bytesOf(laptop.client.reportRead({ id: report.id })))).toBe('kept')
})

/** Writes as a rolled-back machine would: with the same chance and clock, so to the same log and positions. */
async function replay(home: string, recipient: string, now: number, texts: string[]) {
  const layout = homeLayout(home)
  const store = await openLevelStore(layout.log)
  const environment = {
    ...realEnvironment,
    now: () => now,
    random: (bytes: number) => Buffer.alloc(bytes, 7),
  }
  const log = await Log.open(store, identityFromSeed(await loadSeed(layout, false)), environment)
  const to = [{ station: recipient, name: 'operator', assignment: '' }]
  const segments = []
  for (const text of texts)
    segments.push(
      (
        await log.append(
          kinds.message.draft(
            { to, all: false, urgent: false, reply: '', chain: '', turns: 0, about: '' },
            text,
          ),
        )
      ).segment,
    )
  await log.close()
  await store.close()
  return segments.map(({ log, position, hash }) => ({ place: `${log}/${position}`, hash }))
}

test('two signed histories of one log both reach everyone, and their owner writes on', async () => {
  const [desk, machine, bystander] = await startCrew('desk', 'machine', 'bystander')
  const { stationId } = await desk.client.status()
  await Promise.all([machine.stop(), bystander.stop()])
  const rollBack = backUp(machine.home)
  const now = Date.now()

  const first = await replay(machine.home, stationId, now, ['shared', 'first history'])
  await machine.start()
  await converged(desk, machine)
  expect(textsOf(await desk.client.inbox())).toEqual(['shared', 'first history'])
  await machine.stop()

  rollBack()
  const second = await replay(machine.home, stationId, now, ['shared', 'second history'])
  expect(second[0]).toEqual(first[0])
  expect(second[1]?.place).toBe(first[1]?.place)
  await machine.start()
  await converged(desk, machine)
  await machine.client.message({ to: desk.address, text: 'afterwards', wait: true })
  expect(textsOf(await desk.client.inbox())).toEqual(['second history', 'afterwards'])

  await bystander.start()
  await converged(desk, machine, bystander)
  for (const { client } of [machine, bystander]) {
    const messages = (await client.history()).filter(({ kind }) => kind === 'message')
    expect(textsOf(messages).sort()).toEqual(['afterwards', 'first history', 'second history', 'shared'])
  }
})
