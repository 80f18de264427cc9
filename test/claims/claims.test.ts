import { expect, test } from 'vitest'
import { addAgent } from '../support/scripted-agent.ts'
import { converged, startCrew } from '../support/stations.ts'
import { mailOf, workOn } from '../workflow/crew.ts'

test('an overlap is refused with its holder, until the claim expires or its assignment ends', async () => {
  const [laptop, desk] = await startCrew('laptop', 'desk')
  const { cwd, cli } = await workOn(laptop, { 'src/a.ts': '' })
  const forge = await addAgent(desk, { name: 'forge' }, laptop)
  await laptop.client.claim({ cwd: `${cwd}/src`, paths: ['*.ts'] })
  await laptop.client.summon({ persona: 'forge', cwd })
  const turn = await forge.next()
  const take = (path: string) => turn.call('claim', { action: 'take', paths: [path] })
  expect(await take('src')).toContain('operator@laptop holds "src/*.ts"')
  await cli('claim', 'src/*.ts', '--expires', '200ms')
  await expect.poll(() => take('src')).toMatch(/^Yours/)
  await converged(laptop, desk)
  expect(await cli('claim', 'src/a.ts')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('forge@desk holds'),
  })
  await turn.finish()
  await expect.poll(() => laptop.client.claimList()).toEqual([])
})

test('claims made across a partition resolve to one holder everywhere, and the loser is told', async () => {
  const [laptop, desk] = await startCrew('laptop', 'desk')
  const { cwd } = await workOn(laptop, { a: '' })
  await laptop.stop()
  await desk.client.claim({ cwd, paths: ['src'] })
  await desk.stop()
  await laptop.start()
  await laptop.client.claim({ cwd, paths: ['src/**/*.ts'] })
  await desk.start()
  await expect.poll(() => mailOf(laptop)).toMatch(/is lost: operator@desk/)
  await converged(laptop, desk)
  for (const { client } of [laptop, desk])
    expect(await client.claimList()).toMatchObject([{ holder: 'operator@desk' }])
  expect(await mailOf(desk)).toBe('')
})
