import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, test } from 'vitest'
import { checkFreeSpace, checkNode } from '../../src/cli/doctor/machine.ts'
import { runCli } from '../support/cli.ts'
import { converged, TestStation } from '../support/stations.ts'
import { agentScript, Machine } from './machine.ts'

async function examine({ env }: Machine) {
  const { status, json } = await runCli(['doctor', '--json'], { env })
  for (const { state, remedy } of json.checks)
    expect(remedy !== null).toBe(state === 'warning' || state === 'failed')
  const of = (name: string) => json.checks.filter(({ check }) => check === name)
  return { status, ok: json.ok, of }
}

const finding = (state: string, detail: string, remedy?: string) => ({
  state,
  detail: expect.stringContaining(detail),
  ...(remedy && { remedy: expect.stringContaining(remedy) }),
})

test('with no station and no agent it advises, and fails only for an old or missing git', async () => {
  const machine = new Machine()
  const { status, of } = await examine(machine)
  expect(status).toBe(0)
  expect(of('station')).toMatchObject([finding('warning', 'no station', 'crewmesh')])
  expect(of('agents')).toMatchObject([finding('warning', 'No coding agent', '@openai/codex')])

  rmSync(join(machine.bin, 'git'))
  expect((await examine(machine)).of('git')).toMatchObject([finding('failed', 'not on the PATH', '2.32')])
  machine.standIn('git', 'echo git version 2.9.5')
  const forPeople = await runCli(['doctor'], { env: machine.env })
  expect(forPeople.stdout).toMatch(/^failed +git +git 2\.9\.5 is too old.*\n +Install git 2\.32/m)
  expect(forPeople).toMatchObject({ status: 1, stderr: '' })
})

test('it checks logins and adapters, and still answers once the station has stopped', async () => {
  const machine = new Machine()
  const run = (...args: string[]) => runCli(args, { env: machine.env })
  machine.standIn('gemini', agentScript())
  machine.standIn('opencode', agentScript('logged-out'))
  machine.standIn('codex', 'exit 9')
  await run('init')
  const before = await examine(machine)
  expect(before.status).toBe(0)
  expect(before.of('agents')).toMatchObject([
    finding('warning', 'adapter is not installed', '--agent codex --install'),
    finding('ok', 'gemini is ready'),
    finding('warning', 'not logged in', 'opencode auth login'),
  ])

  await run('persona', 'add', 'forge', '--agent', 'opencode')
  const after = await examine(machine)
  expect(after).toMatchObject({ status: 1, ok: false })
  expect(after.of('agents')[0]).toMatchObject(finding('failed', '(forge)', 'opencode auth login'))

  await run('stop')
  const stopped = await examine(machine)
  expect(stopped.of('station')).toMatchObject([finding('failed', 'not running', 'crewmesh start')])
  expect(stopped.of('agents')).toMatchObject([finding('skipped', 'codex, gemini, opencode')])
})

test('it names a wrong clock, and a station that cannot be reached', async () => {
  const machine = new Machine()
  const buildbox = await new TestStation('buildbox').found()
  const preload = fileURLToPath(new URL('../support/preload.cjs', import.meta.url))
  const env = { ...machine.env, NODE_OPTIONS: `--require=${preload}`, TEST_SKEW_MS: '600000' }
  const joined = await runCli(['join', (await buildbox.client.invite()).invite, '--json'], { env })
  await converged(buildbox, await machine.station.attach(joined.json))
  await expect
    .poll(async () => (await examine(machine)).of('clocks'))
    .toMatchObject([finding('warning', 'buildbox is 10 min behind', 'network time')])

  await buildbox.stop()
  await expect
    .poll(async () => (await examine(machine)).of('reachability'))
    .toMatchObject([
      finding('warning', 'Only this machine', '--listen'),
      finding('failed', 'buildbox is offline', 'crewmesh start'),
    ])
})

test("Node's age and the room on the disk", () => {
  const states = (agents: string[]) =>
    ['20.9.0', '20.20.0', '22.1.0'].map((version) => checkNode(version, agents).state)
  expect(states(['gemini'])).toEqual(['failed', 'ok', 'ok'])
  expect(states(['claude'])).toEqual(['failed', 'warning', 'ok'])
  expect([1e6, 5e8, 5e9].map((bytes) => checkFreeSpace(bytes, '/').state)).toEqual([
    'failed',
    'warning',
    'ok',
  ])
})
