import { existsSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { connect } from '../../src/client/index.ts'
import { runCli, startCli } from '../support/cli.ts'
import { temporaryFolder } from '../support/stations.ts'

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

test("the demo rejects a bug and passes its fix, whatever the user's settings, and leaves no file", async () => {
  const [TMPDIR, HOME] = [temporaryFolder(), temporaryFolder()]
  writeFileSync(join(HOME, '.gitconfig'), 'not a valid configuration')
  const env = { TMPDIR, HOME, GIT_DIR: '/nonexistent', CREWMESH_TOKEN: 'stale' }
  const { status, stderr, json } = await runCli(['demo', '--json'], { env })
  expect(stderr).toMatch(/not ok.*REJECT.*PASS.*queued.*shipped.*The expiry bug is fixed/s)
  expect(json.verdicts.map(({ result }) => result).join(' ')).toBe('REJECT PASS PASS REJECT PASS PASS')
  expect(status).toBe(0)
  expect([readdirSync(TMPDIR), readdirSync(HOME)]).toEqual([[], ['.gitconfig']])
})

test('Ctrl-C while stations are starting leaves nothing behind', async () => {
  const TMPDIR = temporaryFolder()
  const demo = startCli(['demo'], { env: { TMPDIR } })
  const homeOf = (station: string) => join(TMPDIR, readdirSync(TMPDIR)[0] ?? '', station)
  await expect.poll(demo.stdout).toContain('desk$')
  const buildbox = await connect({ home: homeOf('buildbox') })
  const { pid } = await buildbox.status().finally(() => buildbox.close())
  await expect.poll(() => existsSync(homeOf('desk'))).toBe(true)

  demo.child.kill('SIGINT')
  expect(await demo.finished).toMatchObject({ status: 130, stderr: 'error: The demo was interrupted.\n' })
  expect(readdirSync(TMPDIR)).toEqual([])
  await expect.poll(() => isRunning(pid)).toBe(false)
})

test('without git it says so, and leaves nothing behind', async () => {
  const TMPDIR = temporaryFolder()
  const failed = await runCli(['demo', '--json'], { env: { TMPDIR, PATH: TMPDIR } })
  expect(failed).toMatchObject({ status: 1, json: { error: { code: 'no-git' } } })
  expect(readdirSync(TMPDIR)).toEqual([])
})
