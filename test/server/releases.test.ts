import { execFileSync, spawnSync } from 'node:child_process'
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expect, test } from 'vitest'
import { contentsOf } from '../fixtures/contents.ts'
import { seenBy } from '../support/faults.ts'
import { converged, loopback, startCrew, TestStation, temporaryFolder } from '../support/stations.ts'

// People keep such homes. If this fails, mend the code or add a migration; a fixture is never made again.
test.each(['home-1'])('%s opens whole, and goes on working', async (name) => {
  const folder = temporaryFolder()
  execFileSync('tar', ['-xzf', resolve(`test/fixtures/${name}.tar.gz`), '-C', folder])
  const station = await new TestStation('laptop', join(folder, 'laptop')).start({ listen: loopback })
  expect(await contentsOf(station.client)).toMatchObject(
    JSON.parse(readFileSync(join(folder, 'contents.json'), 'utf8')),
  )
  await converged(station, await new TestStation('new').join(station))
})

test('stations of two releases keep in step, and a newer command says to restart', async () => {
  const later = temporaryFolder()
  for (const part of ['bin', 'dist']) cpSync(part, join(later, part), { recursive: true })
  symlinkSync(resolve('node_modules'), join(later, 'node_modules'))
  writeFileSync(join(later, 'package.json'), JSON.stringify({ type: 'module', version: '99.0.0' }))
  const [desk, laptop] = await startCrew('desk', 'laptop')
  const run = (command: string) =>
    spawnSync(process.execPath, [join(later, 'bin/crewmesh.js'), '--home', laptop.home, command], {
      encoding: 'utf8',
    }).stderr
  expect(run('list')).toMatch(/This is crewmesh 99\.0\.0.*crewmesh restart/)
  run('restart')
  expect(run('list')).toBe('')
  await laptop.start()
  await laptop.client.message({ to: desk.address, text: 'hello', wait: true })
  expect(await seenBy(desk, 'laptop')).toMatchObject({ release: '99.0.0' })
})
