import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { stateOf, turnstile } from '../assignments/project.ts'
import { runCli } from '../support/cli.ts'
import { seenBy } from '../support/faults.ts'
import { isAlive } from '../support/scripted-agent.ts'
import {
  converged,
  loopback,
  refusal,
  startCrew,
  TestStation,
  temporaryFolder,
  textsOf,
} from '../support/stations.ts'

const namesAt = async ({ client }: TestStation) => (await client.status()).stations.map(({ name }) => name)
const problemAt = async ({ client }: TestStation) => (await client.status()).problem

test('a removed station is cut off everywhere, its assignments end, its invites die, and its name is free', async () => {
  const [laptop, desk, stolen] = await startCrew('laptop', 'desk', 'stolen')
  expect((await runCli(['station', 'remove', 'stolen'], desk)).stderr).toContain('Run this on laptop')
  await runCli(['station', 'promote', 'stolen'], laptop)
  const slow = turnstile()
  for (const { client } of [desk, stolen]) await client.personaAdd({ name: 'harbor', run: slow.command })
  await converged(laptop, desk, stolen)
  const { invite } = await stolen.client.invite()
  const hosted = await laptop.client.summon({ persona: 'harbor@stolen' })
  await slow.entered()
  const summoned = await stolen.client.summon({ persona: 'harbor@desk' })
  await slow.entered(2)
  await converged(laptop, desk, stolen)

  expect((await runCli(['station', 'remove', 'stolen', 'It was stolen'], laptop)).status).toBe(0)
  expect(await laptop.client.wait({ id: hosted.id })).toMatchObject({
    state: 'failed',
    reason: 'stolen is no longer in the crew.',
  })
  await expect.poll(() => stateOf(desk, summoned.id)).toBe('released')
  expect(isAlive(slow.pids()[1])).toBe(false)
  await expect.poll(() => problemAt(stolen)).toMatch(/removed|no longer/)
  await expect
    .poll(async () => (await stolen.client.status()).stations.filter(({ route }) => route))
    .toEqual([])

  await stolen.client.message({ to: 'operator@desk', text: 'too late' }).catch(() => {})
  await new TestStation('puppet').accept(invite).catch(() => {})
  const replacement = await new TestStation('stolen').join(laptop)
  await converged(laptop, desk, replacement)
  expect(await namesAt(desk)).toEqual(['laptop', 'desk', 'stolen'])
  expect([await desk.client.inbox(), (await desk.client.list()).length]).toEqual([[], 1])
})

test('a station leaves, also while nobody is online, but not as the last admin', async () => {
  const [laptop, desk, attic] = await startCrew('laptop', 'desk', 'attic')
  expect((await runCli(['leave'], laptop)).stderr).toContain('last admin')
  expect((await runCli(['leave'], attic)).stdout).toContain('has stopped')
  await laptop.stop()
  expect((await runCli(['leave'], desk)).stdout).toContain('leave it running')
  expect(await refusal(desk.client.message({ to: 'all', text: 'x' }))).toMatchObject({ code: 'removed' })
  await laptop.start()
  await expect.poll(() => namesAt(laptop)).toEqual(['laptop'])
})

test('the recovery key removes a stolen founder, and undoes what the thief did', async () => {
  const [founder, desk, attic] = await startCrew('founder', 'desk', 'attic')
  const { id } = await founder.client.message({ to: 'operator@attic', text: 'from the thief', wait: true })
  await converged(founder, desk, attic)
  await founder.client.stationRemove({ name: 'desk' })
  await expect.poll(() => namesAt(attic)).toEqual(['founder', 'attic'])

  const remove = (input: string) =>
    runCli(['station', 'remove', 'founder', '--from', id, '--recovery-key', '-'], { home: desk.home, input })
  expect((await remove('f'.repeat(64))).stderr).toContain("not this crew's recovery key")
  expect((await remove(`${founder.recoveryKey}\r\n`)).status).toBe(0)
  await converged(desk, attic)
  expect([await namesAt(attic), await attic.client.inbox()]).toEqual([['desk', 'attic'], []])
  expect((await attic.client.history()).find((event) => event.id === id)).toMatchObject({ excluded: true })
  await converged(desk, attic, await new TestStation('new').join(desk))
})

test('two copies of a home lose nothing, are flagged, run no summons twice, and rekey mends it', async () => {
  const [laptop, box] = await startCrew('laptop', 'box')
  const slow = turnstile()
  await box.client.personaAdd({ name: 'harbor', run: slow.command })
  await converged(laptop, box)
  await box.stop()
  const copy = new TestStation('box', join(temporaryFolder(), 'copy'))
  cpSync(box.home, copy.home, { recursive: true })
  await box.start()
  await copy.start({ listen: loopback })
  for (const [one, text] of [
    [box, 'original'],
    [copy, 'copy'],
  ])
    await one.client.message({ to: laptop.address, text, wait: true })
  expect(textsOf(await laptop.client.inbox()).sort()).toEqual(['copy', 'original'])
  for (const one of [box, copy]) await expect.poll(() => problemAt(one)).toContain('Two copies')
  expect((await seenBy(laptop, 'box')).problem).toContain('rekey')

  const held = await laptop.client.summon({ persona: 'harbor' })
  expect(held.reason).toContain('Two copies')
  await converged(laptop, box, copy)
  expect((await runCli(['rekey'], box)).stderr).toContain('1 open assignments')
  expect((await runCli(['rekey', '--force'], box)).status).toBe(0)
  await box.start()
  await converged(laptop, box)
  await expect.poll(() => problemAt(copy)).toMatch(/removed|no longer/)
  expect([await problemAt(box), await stateOf(laptop, held.id), slow.pids()]).toEqual([null, 'failed', []])

  await box.client.personaEdit({ name: 'harbor', run: 'true' })
  expect(
    (
      await laptop.client.wait(
        await laptop.client.summon({ persona: 'harbor@box' }).then(({ id }) => ({ id })),
      )
    ).state,
  ).toBe('done')
  await runCli(['rekey'], laptop)
  await laptop.start()
  await converged(laptop, box, await new TestStation('new').join(laptop))
})
