import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { makeProject, run } from '../assignments/project.ts'
import { runCli } from '../support/cli.ts'
import { converged, startCrew, TestStation } from '../support/stations.ts'

test('a founder that has lost its log says so, keeps its key, and finds its crew after any number of starts', async () => {
  const [laptop, desk] = await startCrew('laptop', 'desk')
  await Promise.all([laptop.stop(), desk.stop()])
  rmSync(join(laptop.home, 'log'), { recursive: true })
  await laptop.start()
  await laptop.stop()
  await laptop.start()
  expect((await laptop.client.status()).problem).toContain('damaged or lost')
  expect((await runCli(['rekey'], laptop)).stderr).toContain('Wait until another member is online')

  await desk.start()
  await converged(laptop, desk)
  expect((await laptop.client.status()).problem).toBeNull()
})

test('what a station did under its old key is still its own: unmerged work stays, and it may redact', async () => {
  const [box, laptop] = await startCrew('box', 'laptop')
  await box.client.personaAdd({ name: 'forge', run: 'cat > note.txt' })
  await converged(laptop, box)
  const { cwd, git } = makeProject({ 'a.txt': 'a' })
  // No branch can be made under crew/.
  git('branch', 'crew')
  const { id } = await run(laptop, { persona: 'forge', task: 'unmerged', cwd })
  const slip = await laptop.client.message({ to: 'operator@box', text: 'oops' })
  await laptop.client.inbox()
  expect((await runCli(['rekey'], laptop)).status).toBe(0)
  await laptop.start()
  await converged(laptop, box)

  for (const { client } of [laptop, box]) await client.gc({ olderThanMs: 0 })
  expect((await runCli(['diff', id], { home: laptop.home, cwd })).stdout).toContain('+unmerged')
  expect((await laptop.client.redact({ id: slip.id })).id).toBe(slip.id)
})

test('a removal names the stations that it admitted, whatever their keys are now', async () => {
  const [laptop] = await startCrew('laptop')
  const desk = await new TestStation('desk').join(laptop, { admin: true })
  const attic = await new TestStation('attic').join(desk)
  await runCli(['rekey'], attic)
  await attic.start()
  await converged(laptop, desk, attic)
  expect((await laptop.client.stationRemove({ name: 'desk' })).admitted).toEqual(['attic'])
})
