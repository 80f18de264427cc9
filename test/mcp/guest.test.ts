import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { runCli } from '../support/cli.ts'
import { startCrew, TestStation, temporaryFolder } from '../support/stations.ts'
import { listed, openGuest } from './guest.ts'

test('two guests get two addresses, and one leads a persona on another station', async () => {
  const [laptop, buildbox] = await startCrew('laptop', 'buildbox')
  await buildbox.client.personaAdd({ name: 'harbor', run: 'echo all is well' })
  const first = await openGuest(laptop.home, ['--as', 'Atlas'])
  const second = await openGuest(laptop.home, ['--as', 'atlas'])
  expect(first.client.getInstructions()).toContain('You are atlas@laptop')
  expect(await second.call('roster')).toContain('You are atlas-2@laptop.')
  expect(await first.toolNames()).not.toContain('finish')

  await first.call('message', { to: 'atlas-2', text: 'hello there' })
  expect(await second.call('inbox')).toMatch(/atlas@laptop.*> hello there/s)
  await listed(laptop, 'atlas', 'atlas-2', 'harbor')
  const [, id] = (await first.call('summon', { persona: 'harbor', task: 'check' })).match(/assignment (\w+)/)
  expect(await first.call('wait', { id })).toContain('all is well')

  await first.client.close()
  await listed(buildbox, 'atlas-2', 'harbor')
})

test('a guest keeps its name and its mail when the station is killed and started', async () => {
  const station = await new TestStation('laptop').found()
  const [first, second] = [await openGuest(station.home), await openGuest(station.home)]
  await first.client.close()
  await station.client.message({ to: 'lead-2', text: 'from before' })
  await station.kill()
  await expect.poll(() => second.call('inbox')).toMatch(/^Error: .*not running.*`crewmesh start`/)

  await station.start()
  await listed(station, 'lead-2')
  expect(await second.call('inbox')).toContain('> from before')
})

test('a guest opens before there is a station, and gets its tools when there is one', async () => {
  const station = new TestStation('laptop')
  const guest = await openGuest(station.home)
  const changed = Promise.withResolvers()
  guest.client.setNotificationHandler('notifications/tools/list_changed', changed.resolve)
  expect(await guest.toolNames()).toEqual(['roster'])
  expect(await guest.call('roster')).toMatch(/^Error: .*`crewmesh init`/)

  await station.found()
  await changed.promise
  const tools = await guest.toolNames()
  expect(tools).toContain('summon')
  expect(await guest.call('roster')).toContain('You are lead@laptop.')

  await station.stop()
  expect(await (await openGuest(station.home)).toolNames()).toEqual(tools)
})

test.each(['operator', 'two words'])('the name "%s" is wrong usage', async (name) => {
  const { home } = await new TestStation('laptop').found()
  expect(await runCli(['mcp', '--as', name], { home })).toMatchObject({ status: 2, stdout: '' })
})

test('the result of a cancelled wait comes as mail', async () => {
  const station = await new TestStation('laptop').found()
  const gate = join(temporaryFolder(), 'gate')
  await station.client.personaAdd({
    name: 'slow',
    run: `until [ -e ${gate} ]; do sleep 0.05; done; echo at last`,
  })
  const guest = await openGuest(station.home)
  const [, id] = (await guest.call('summon', { persona: 'slow', task: 'go' })).match(/assignment (\w+)/)
  const cancel = new AbortController()
  const waiting = guest.client.callTool({ name: 'wait', arguments: { id } }, { signal: cancel.signal })
  // Each round trip shows that what was sent before it has reached the station.
  await guest.call('roster')
  cancel.abort()
  await expect(waiting).rejects.toThrow()
  await guest.call('roster')

  writeFileSync(gate, '')
  await expect.poll(() => guest.call('inbox')).toContain('at last')
})

test.each(['before', 'after'])('mail survives a cancellation that comes %s its answer', async (when) => {
  const station = await new TestStation('laptop').found()
  const { client, call } = await openGuest(station.home)
  await station.client.message({ to: 'lead', text: 'do not lose me' })
  const send = (message) => client.transport.send({ jsonrpc: '2.0', ...message })
  // The client knows nothing of this id, and reports its answer as an error.
  const ignored = new Promise((resolve) => {
    client.onerror = resolve
  })

  if (when === 'before') station.signal('SIGSTOP')
  await send({ id: 'mine', method: 'tools/call', params: { name: 'inbox' } })
  await (when === 'before' ? client.listTools() : ignored)
  await send({ method: 'notifications/cancelled', params: { requestId: 'mine' } })
  await client.listTools()
  station.signal('SIGCONT')

  await expect.poll(() => call('inbox')).toContain('> do not lose me')
  expect(await call('inbox')).toBe('No new mail.')
})
