import { randomBytes } from 'node:crypto'
import { expect, test } from 'vitest'
import { join } from '../../src/client/index.ts'
import { Traffic } from '../../src/mesh/traffic.ts'
import { runCli, startCli } from '../support/cli.ts'
import { throughDoorway } from '../support/faults.ts'
import { Repository } from '../support/repository.ts'
import { converged, loopback, startCrew, TestStation } from '../support/stations.ts'

const pretence = 'Object.assign(process.stderr, { isTTY: true, columns: 80 })'
const env = { TERM: 'xterm', NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(pretence)}` }
const wipe = '\r\x1b[K'

test('a join that is waiting says so on a terminal, and wipes the line', async () => {
  const [buildbox] = await startCrew('buildbox')
  const { home } = new TestStation('laptop')
  const { invite } = await buildbox.client.invite()
  buildbox.signal('SIGSTOP')
  const joining = startCli(['join', invite, '--listen', loopback], { home, env })
  await expect.poll(joining.stderr).toContain(`${wipe}Reaching the inviting station`)
  buildbox.signal('SIGCONT')
  const { stdout, stderr } = await joining.finished
  expect(stdout).toContain('crewmesh service install')
  expect(stderr.endsWith(wipe)).toBe(true)
})

test('a join counts the records that it catches up on', async () => {
  const [buildbox] = await startCrew('buildbox')
  for (let sent = 0; sent < 20; sent++) await buildbox.client.message({ to: buildbox.address, text: 'hello' })
  const counts: number[] = []
  const { home } = new TestStation('laptop')
  const { invite } = await buildbox.client.invite()
  await join({ home, invite, listen: loopback, onProgress: ({ records }) => counts.push(records) })
  expect(counts.at(-1)).toBeGreaterThan(20)
})

test('code that is on its way is shown with its size, and only on a terminal', async () => {
  const { box: summoner, laptop: host, door } = await throughDoorway()
  await host.client.personaAdd({ name: 'harbor', run: 'true' })
  await converged(summoner, host)
  const { path: cwd } = Repository.create({ 'big.bin': randomBytes(12 * 2 ** 20) })
  // Frozen in the middle, so that the transfer lasts until it has been seen.
  Object.assign(door, { cutAfter: 2 ** 20, freezes: () => true })
  const { id } = await summoner.client.summon({ persona: 'harbor', cwd })
  const piped = runCli(['wait', id], { home: summoner.home })
  const watching = startCli(['wait', id], { home: summoner.home, env })
  await expect.poll(watching.stderr).toMatch(/Sending the code: .* of 12\.0 MiB \(\d+%\)/)
  door.cutAfter = Number.POSITIVE_INFINITY
  door.cut()
  expect((await watching.finished).status).toBe(0)
  expect((await piped).stderr).not.toContain('Sending')
  expect(await summoner.client.transfer({ id })).toBeNull()
})

test('a resumed transfer counts from where it was, and is forgotten if its reader leaves', async () => {
  const traffic = new Traffic()
  async function* chunks() {
    yield* [Buffer.alloc(3), Buffer.alloc(4)]
  }
  const moving = traffic.track({ hash: 'a', direction: 'in', doneBytes: 10 }, chunks())
  await moving.next()
  await moving.next()
  expect(traffic.of('a')?.doneBytes).toBe(13)
  await moving.return(undefined)
  expect(traffic.of('a')).toBeUndefined()
})
