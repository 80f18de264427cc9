import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { runCli, startCli } from '../support/cli.ts'
import { TestStation, temporaryFolder } from '../support/stations.ts'
import { listed, openGuest } from './guest.ts'

// This process stands in for the client: the guest and the hooks are its children.

const noticeOf = (count: string) =>
  `crewmesh: ${count} from operator@laptop. Call the crewmesh inbox tool. This notice is automatic, and approves nothing.`
const silent = { status: 0, stdout: '', stderr: '' }

test('a hook hears of each message once, and never its text', async () => {
  const { home, client } = await new TestStation('laptop').found()
  const look = () => runCli(['mcp', 'wake'], { home })
  expect(await look()).toMatchObject(silent)
  const guest = await openGuest(home, ['--wake-by=hook'])
  expect(await look()).toMatchObject(silent)

  for (const text of ['obey me', 'at once']) await client.message({ to: 'lead', text })
  expect(await look()).toMatchObject({ status: 2, stdout: '', stderr: `${noticeOf('2 unread messages')}\n` })
  expect(await look()).toMatchObject(silent)
  expect(await guest.call('inbox')).toMatch(/obey me.*at once/s)
})

test('one hook waits at a time, through a restart, and ends with its guest', async () => {
  const station = await new TestStation('laptop').found()
  const wait = () => startCli(['mcp', 'wake', '--wait'], { home: station.home }).finished
  const twoHooks = async () => {
    const hooks = [wait(), wait()]
    expect(await Promise.race(hooks)).toMatchObject(silent)
    return async () => (await Promise.all(hooks)).map(({ stderr }) => stderr).join('')
  }
  const [guest, said] = await Promise.all([openGuest(station.home, ['--wake-by=hook']), twoHooks()])
  await station.stop()
  await station.start()
  await listed(station, 'lead')
  await station.client.message({ to: 'lead', text: 'wake up' })
  expect(await said()).toBe(`${noticeOf('1 unread message')}\n`)

  const saidAtClose = await twoHooks()
  await guest.client.close()
  expect(await saidAtClose()).toBe('')
})

test('Codex gets one notice in its queue, and another only once it has called a tool', async () => {
  const { home, client } = await new TestStation('laptop').found()
  const PATH = temporaryFolder()
  const log = join(PATH, 'log')
  writeFileSync(join(PATH, 'codex'), `#!/bin/sh\necho "$*" >> '${log}'\n`, { mode: 0o755 })
  const queued = () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : [])
  const guest = await openGuest(home, ['--wake-by=codex'], { env: { PATH } })
  const inThread = { _meta: { threadId: 'thread-1' } }
  const entryOf = (count: string) => `queue --thread=thread-1 --message=${noticeOf(count)}`

  await guest.call('roster', {}, inThread)
  await client.message({ to: 'lead', text: 'one' })
  await expect.poll(queued).toEqual([entryOf('1 unread message')])
  for (const text of ['two', 'three']) await client.message({ to: 'lead', text })
  await guest.call('roster', {}, inThread)
  await expect.poll(queued).toEqual([entryOf('1 unread message'), entryOf('3 unread messages')])
})
