import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { runCli, startCli } from '../support/cli.ts'
import { temporaryFolder } from '../support/stations.ts'
import { Machine, pathOf } from './machine.ts'

const awkward = `my 100%h <a&b> "$HOME" \\n`

const service = ({ env }: Machine, manager: string, ...args: string[]) =>
  runCli(['service', ...args, '--manager', manager], { env })

test('paths stay text in both files, and --print writes nothing', async () => {
  const machine = new Machine(awkward)
  const unit = (await service(machine, 'systemd', 'install', '--print', '--json')).json
  expect(unit.text).toContain(`/my 100%%h <a&b> \\"$$HOME\\" \\\\n" "service" "run"\n`)
  expect(unit.text).toContain('\nRestart=on-failure\n')
  expect(existsSync(unit.file)).toBe(false)
  const { stdout } = await service(machine, 'launchd', 'install', '--print')
  expect(stdout).toContain(`/my 100%h &lt;a&amp;b&gt; "$HOME" \\n</string>`)
  expect(stdout).toMatch(/SuccessfulExit<\/key>\s*<false\/>/)
  expect(await service(new Machine('a\nb'), 'systemd', 'install', '--print')).toMatchObject({ status: 2 })
})

test.runIf(pathOf('systemd-analyze'))('systemd accepts the unit', async () => {
  const machine = new Machine(awkward)
  const file = join(temporaryFolder(), 'crewmesh.service')
  writeFileSync(file, (await service(machine, 'systemd', 'install', '--print')).stdout)
  const env = { HOME: machine.user, XDG_RUNTIME_DIR: temporaryFolder() }
  const program = pathOf('systemd-analyze') ?? ''
  const { status, stderr } = spawnSync(program, ['--user', 'verify', file], { env, encoding: 'utf8' })
  expect(stderr).not.toContain('crewmesh')
  expect(status).toBe(0)
})

test.each([
  ['systemd', 'systemctl', ['daemon-reload', 'enable', 'restart', 'disable']],
  ['launchd', 'launchctl', ['enable', 'bootstrap', 'bootout']],
])('%s takes the station over, and lets it go', async (manager, program, verbs) => {
  const machine = new Machine()
  const { env } = machine
  machine.standIn(
    program,
    `[ "$1" = --user ] && shift
    echo "$1" >> "$HOME/calls"
    case $1 in
      restart|bootstrap) (crewmesh service run; echo $? > "$HOME/status") > /dev/null 2>&1 & ;;
      disable|bootout) crewmesh stop ;;
    esac`,
  )
  const read = (name: string) => readFileSync(join(machine.user, name), 'utf8').trim()
  expect((await service(machine, manager, 'install', '--json')).json.error.code).toBe('no-station')
  expect((await runCli(['init'], { env })).stdout).toContain('crewmesh service install')
  const before = (await runCli(['status', '--json'], { env })).json.pid

  const { file, pid } = (await service(machine, manager, 'install', '--json')).json
  expect(file.startsWith(machine.user) && existsSync(file)).toBe(true)
  expect(pid).not.toBe(before)
  // Either manager restarts only what has failed.
  await runCli(['stop'], { env })
  await expect.poll(() => read('status')).toBe('0')

  expect((await service(machine, manager, 'uninstall', '--json')).json.wasInstalled).toBe(true)
  expect(existsSync(file)).toBe(false)
  expect(read('calls').split('\n')).toEqual(verbs)
  expect((await service(machine, manager, 'uninstall')).stdout).toContain('No service')
})

test('a manager that refuses leaves no file, and the station as it was', async () => {
  const machine = new Machine()
  const { env } = machine
  machine.standIn('systemctl', 'echo Failed to connect to bus >&2; exit 1')
  const { pid } = (await runCli(['init', '--json'], { env })).json
  const refused = await service(machine, 'systemd', 'install')
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('Failed to connect to bus') })
  expect(existsSync(join(machine.user, '.config/systemd/user/crewmesh.service'))).toBe(false)
  expect((await runCli(['status', '--json'], { env })).json.pid).toBe(pid)
  // Or else the manager would keep trying, and start it again after a stop.
  expect((await startCli(['service', 'run'], { env }).finished).status).toBe(0)
})
