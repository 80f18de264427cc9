import { randomBytes } from 'node:crypto'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { makeProject, run } from '../assignments/project.ts'
import { runCli } from '../support/cli.ts'
import { filesHolding } from '../support/faults.ts'
import { addAgent } from '../support/scripted-agent.ts'
import { bytesOf, converged, refusal, startCrew, TestStation } from '../support/stations.ts'

test('a secret that is redacted while one station is off leaves every view and every disk', async () => {
  const [laptop, desk, attic] = await startCrew('laptop', 'desk', 'attic')
  // Random, so that no compression can hide it from the search.
  const secret = randomBytes(24).toString('base64url')
  const { cwd } = makeProject({ a: 'a' })
  const forge = await addAgent(desk, { name: 'forge' }, laptop)
  const work = await laptop.client.summon({ persona: 'forge', cwd })
  ;(await forge.next()).end()
  const message = await desk.client.message({ to: 'all', text: `the key is ${secret}` })
  const report = await desk.client.reportSend({ to: 'all', topic: 'keys', content: secret })
  const first = await desk.client.memoryAdd({ persona: 'forge', text: `use ${secret}` })
  await desk.client.memoryEdit({ id: first.id, text: `always use ${secret}` })
  const kept = await desk.client.message({ to: 'all', text: 'harmless' })
  ;(await forge.next()).end()
  await expect.poll(() => filesHolding(join(desk.home, 'screens'), secret)).toHaveLength(1)
  await laptop.client.clear()
  await laptop.client.wait({ id: work.id })
  await converged(laptop, desk, attic)
  await expect.poll(() => filesHolding(join(attic.home, 'blobs'), secret)).toHaveLength(1)
  await expect.poll(() => filesHolding(cwd, secret)).toHaveLength(2)
  expect(await refusal(attic.client.redact({ id: message.id }))).toMatchObject({ code: 'forbidden' })
  await attic.stop()
  expect(filesHolding(join(attic.home, 'log'), secret)).not.toEqual([])

  expect((await runCli(['redact', message.id], desk)).stdout).toContain('It stays on attic')
  for (const { id } of [report, first]) await laptop.client.redact({ id })
  await attic.start()
  const newcomer = await new TestStation('new').join(laptop)
  await converged(laptop, desk, attic, newcomer)
  for (const { client, home } of [laptop, desk, attic, newcomer]) {
    await expect.poll(async () => filesHolding(home, secret)).toEqual([])
    const seen = [
      await client.history(),
      await client.inbox({ all: true }),
      await client.memoryExport({ persona: 'forge' }),
    ]
    expect(JSON.stringify(seen)).not.toContain(secret)
    expect(seen[0].filter(({ id }) => [message.id, kept.id].includes(id))).toMatchObject([
      { redacted: true },
      { text: 'harmless' },
    ])
    expect(await client.memorySearch({ persona: 'forge' })).toEqual([])
    expect(await refusal(bytesOf(client.reportRead({ id: report.id })))).toMatchObject({ code: 'redacted' })
  }
  await expect.poll(async () => filesHolding(cwd, secret)).toEqual([])
})

test('text is erased when an admin redacts what a removed one had tried to', async () => {
  const [laptop, attic] = await startCrew('laptop', 'attic')
  const desk = await new TestStation('desk').join(laptop, { admin: true })
  const secret = randomBytes(24).toString('base64url')
  const { id } = await laptop.client.message({ to: 'all', text: secret })
  await converged(laptop, attic, desk)
  await laptop.stop()
  await desk.client.redact({ id })
  await converged(attic, desk)
  for (const station of [attic, desk]) await station.stop()
  await laptop.start()
  await laptop.client.stationRemove({ name: 'desk' })
  await attic.start()
  await converged(laptop, attic)
  expect(filesHolding(laptop.home, secret)).not.toEqual([])

  await laptop.client.redact({ id })
  expect(filesHolding(laptop.home, secret)).toEqual([])
})

test("a redacted memory's words leave the search index's files, also those of an earlier version", async () => {
  const [desk] = await startCrew('desk')
  const secret = `${BigInt(`0x${randomBytes(16).toString('hex')}`).toString(36)}0`
  const search = (query: string) => desk.client.memorySearch({ persona: 'all', query })
  const { id } = await desk.client.memoryAdd({ persona: 'all', text: `use ${secret}` })
  await desk.client.memoryAdd({ persona: 'all', text: 'harmless' })
  expect(await search(secret)).toHaveLength(1)
  await desk.stop()
  expect(filesHolding(join(desk.home, 'views'), secret)).not.toEqual([])
  await desk.start()
  await desk.client.memoryEdit({ id, text: 'use the vault' })
  expect(await search('vault')).toHaveLength(1)

  await desk.client.redact({ id })
  expect(filesHolding(desk.home, secret)).toEqual([])
  expect(await search('harmless vault')).toHaveLength(1)
})

test('old code, worktrees and large reports are collected, and work that has not reached its owner never is', async () => {
  const [laptop, box] = await startCrew('laptop', 'box')
  await box.client.personaAdd({ name: 'forge', run: 'cat > note.txt' })
  await converged(laptop, box)
  const project = makeProject({ 'a.txt': 'a' })
  const { cwd, git, write, read } = project
  const landed = await run(laptop, { persona: 'forge', task: 'landed', cwd })
  const large = await box.client.reportSend({ to: 'all', topic: 'large', content: randomBytes(2 ** 21) })
  await bytesOf(laptop.client.reportRead({ id: large.id, follow: true }))

  // Its branch cannot be made, so the station has the only copy.
  git('branch', '-m', landed.branch, 'crew')
  write('a.txt', 'later')
  const stuck = await run(laptop, { persona: 'forge', task: 'stuck', cwd })
  expect(stuck.branch).toBe(null)
  await converged(laptop, box)
  for (const { client } of [laptop, box]) expect(Object.values(await client.gc())).toEqual([0, 0, 0, 0])

  expect(await box.client.gc({ olderThanMs: 0 })).toMatchObject({ worktrees: 1, commits: 4 })
  expect(readdirSync(join(box.home, 'worktrees'), { recursive: true })).toHaveLength(1)
  expect((await laptop.client.gc({ olderThanMs: 0 })).commits).toBe(1)
  expect((await laptop.client.reportShow({ id: large.id })).here).toBe(false)
  expect(await bytesOf(laptop.client.reportRead({ id: large.id }))).toHaveLength(2 ** 21)
  await laptop.client.apply({ id: stuck.id, cwd })
  expect([read('note.txt'), git('show', 'crew:note.txt')]).toEqual(['stuck', 'landed'])
  expect(await run(laptop, { persona: 'forge', task: 'again', cwd })).toMatchObject({
    state: 'done',
    changed: true,
  })
})
