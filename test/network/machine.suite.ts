import { randomBytes } from 'node:crypto'
import { mkdirSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { makeProject, run } from '../assignments/project.ts'
import { converged, refusal, startCrew, TestStation, temporaryFolder, textsOf } from '../support/stations.ts'
import { sh } from './hosts.ts'

test('when the disk fills, writes are refused clearly, and nothing that was acknowledged is lost', async () => {
  const [desk] = await startCrew('desk')
  const disk = join(temporaryFolder(), 'disk')
  mkdirSync(disk)
  sh(`mount -t tmpfs -o size=4m none '${disk}'`)
  onTestFinished(() => void sh(`umount -l '${disk}'`))
  const laptop = await new TestStation('laptop', join(disk, 'home')).join(desk)
  await desk.stop()

  const acknowledged: string[] = []
  const fill = async () => {
    while (true) {
      const text = randomBytes(20_000).toString('hex')
      await laptop.client.message({ to: desk.address, text })
      acknowledged.push(text)
    }
  }
  expect(await refusal(fill())).toMatchObject({
    code: 'outcome-unknown',
    message: expect.stringContaining('No space left'),
  })
  expect(await refusal(fill())).toMatchObject({ code: 'log-closed' })
  expect((await laptop.client.status()).problem).toContain('full disk')
  await laptop.stop()
  sh(`mount -o remount,size=64m '${disk}'`)
  await Promise.all([laptop.start(), desk.start()])
  await converged(desk, laptop)
  expect(acknowledged.length).toBeGreaterThan(50)
  expect(textsOf(await desk.client.inbox()).slice(0, acknowledged.length)).toEqual(acknowledged)
})

test("the sandbox keeps a persona from the station's key and the operator's token, and lets it work", async () => {
  const [laptop] = await startCrew('laptop')
  const { home, pid } = laptop
  const secrets = ['station.key', 'contact.json'].flatMap((name) => [
    `${home}/${name}`,
    `/proc/${pid}/root${home}/${name}`,
  ])
  const pry = `umount -l '${home}' 2>/dev/null; for file in ${secrets.join(' ')}; do cat $file >/dev/null 2>&1 && echo read; done; env -u CREWMESH_TOKEN crewmesh --home '${home}' invite >/dev/null 2>&1 && echo invited`
  const work = 'git show HEAD:a > b && crewmesh message operator hello >/dev/null'
  await laptop.client.personaAdd({ name: 'forge', setup: `${pry}; true`, run: `${pry}; ${work}` })
  const { cwd, git } = makeProject({ a: 'a' })
  expect((await run(laptop, { persona: 'forge', cwd })).output).toBe(
    `${'read\n'.repeat(4)}invited\n`.repeat(2),
  )

  // The checkout itself may be under /tmp, which the sandbox hides.
  await laptop.client.personaEdit({
    name: 'forge',
    wrapper: `'${resolve('examples/sandbox.sh')}' --ro-bind '${resolve()}' '${resolve()}' --`,
  })
  const { output, state, branch } = await run(laptop, { persona: 'forge', cwd })
  expect([output, state, git('show', `${branch}:b`)]).toEqual(['', 'done', 'a'])
  expect(textsOf(await laptop.client.inbox())).toEqual(['hello', 'hello'])
})
