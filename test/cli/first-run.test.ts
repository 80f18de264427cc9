import { existsSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { runCli } from '../support/cli.ts'
import { Repository } from '../support/repository.ts'
import { TestStation } from '../support/stations.ts'
import { agentScript, Machine, pathOf, Shell } from './machine.ts'

const personasOn = async ({ env }: Machine) => (await runCli(['list', '--json'], { env })).json

/** The dashboard is the only thing here that takes the whole screen. */
const reachesDashboard = (shell: Shell) => expect.poll(() => shell.isFullScreen()).toBe(true)

test('without a terminal it prints help, and status once there is a crew', async () => {
  const { env, station } = new Machine()
  expect(await runCli([], { env })).toMatchObject({ status: 0, stdout: expect.stringContaining('Usage:') })
  expect(existsSync(station.home)).toBe(false)
  expect((await runCli(['init', '--json'], { env })).json.listen).toMatch(/^127\.0\.0\.1:/)
  expect((await runCli([], { env })).stdout).toMatch(/^crew +\S+-crew/)
  expect((await runCli(['--json'], { env })).json.home).toBe(station.home)
})

describe.runIf(pathOf('tmux'))('in a terminal', () => {
  test('a newcomer gets a crew, a lead and starters, and each new project is offered a lead once', async () => {
    const machine = new Machine()
    machine.standIn('codex', 'exit 9')
    machine.standIn('gemini', 'exit 9')
    machine.standIn('adapter', agentScript())
    const install = `mkdir -p node_modules/.bin && cp '${machine.bin}/adapter' node_modules/.bin/codex-acp`
    machine.standIn('npm', `PATH=/usr/bin:/bin\n${install}`)
    const project = Repository.create({ 'a.txt': 'a' })
    const shell = new Shell(machine, project.path)
    shell.enter('crewmesh')
    await shell.answer('Press Enter to found a crew')
    await shell.answer(/crewmesh-recovery-[0-9a-f]{64}.*somewhere safe/s)
    await shell.answer(/Found codex, gemini.*Add atlas as the lead of project\?/s)
    await shell.answer('On which agent? (codex, gemini)', 'co')
    await shell.answer('Install @agentclientprotocol/codex-acp', 'y')
    await shell.answer('Add them?')
    await shell.shows('Press Enter to open the dashboard')
    expect(shell.screen()).not.toContain('cannot work')
    shell.enter()
    await reachesDashboard(shell)
    await shell.shows('/summon atlas')
    expect(await personasOn(machine)).toMatchObject([
      { name: 'atlas', role: 'lead', project: 'project' },
      ...['forge', 'harbor', 'lens', 'sage', 'scout'].map((name) => ({ name, project: null })),
    ])
    shell.enter('tidy up')
    await expect
      .poll(async () => (await runCli(['assignments', '--json'], { env: machine.env })).json)
      .toMatchObject([{ persona: 'atlas', task: 'tidy up', project: 'project' }])

    const other = Repository.create({ 'b.txt': 'b' })
    const second = new Shell(machine, other.path)
    second.enter('crewmesh')
    await second.shows('Add vega as the lead')
    second.press('C-c')
    await second.answer('Set-up was stopped', 'crewmesh')
    await second.answer(/stopped.*Add vega as the lead/s, 'n')
    await reachesDashboard(second)

    await machine.station.stop()
    const third = new Shell(machine, other.path)
    third.enter('crewmesh')
    await reachesDashboard(third)
    expect(await personasOn(machine)).toHaveLength(6)
  })

  test('it takes an invite after a bad one, and with no agent says what to install', async () => {
    const buildbox = await new TestStation('buildbox').found()
    const machine = new Machine()
    const shell = new Shell(machine, machine.user)
    shell.enter('crewmesh')
    await shell.answer('paste an invite', 'nonsense')
    await shell.answer(/error: .*paste an invite/s, (await buildbox.client.invite()).invite)
    await shell.answer(/Joined the crew test.*npm install -g @openai\/codex.*--run.*open the dashboard/s)
    await reachesDashboard(shell)

    machine.standIn('gemini', agentScript('logged-out'))
    const later = new Shell(machine, machine.user)
    later.enter('crewmesh')
    await later.answer(/buildbox may run code.*Add atlas as the lead\?/s)
    await later.answer(/atlas cannot work yet \(needs-login\).*buildbox may run code.*Add them\?/s)
    await later.shows('Added scout')
  })
})
