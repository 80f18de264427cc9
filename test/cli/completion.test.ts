import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { runCli } from '../support/cli.ts'
import { Machine, pathOf, Shell } from './machine.ts'

async function staffedMachine(): Promise<Machine> {
  const machine = new Machine()
  const { client } = await machine.station.found()
  await client.personaAdd({ name: 'forge', role: 'engineer', run: 'true' })
  await client.personaAdd({ name: 'harbor', role: 'tester', run: 'true' })
  return machine
}

test('suggestions follow the command table and the crew', async () => {
  const { station } = await staffedMachine()
  const after = async (line: string, home = station.home) =>
    (await runCli(['--json', 'completion', 'suggest', `crewmesh ${line}`], { home })).json
  expect(await after('help doc')).toEqual(['doctor'])
  expect(await after('--json service ')).toEqual(['install', 'run', 'uninstall'])
  expect(await after('summon --goal "a b" ')).toEqual(['forge', 'harbor'])
  expect(await after('summon forge ')).toEqual([])
  expect(await after('summon --role t')).toEqual(['tester'])
  expect(await after('message forge,h')).toEqual(['forge,harbor'])
  expect(await after('persona add ')).toEqual([])
  expect(await after('station remove ')).toEqual(['laptop'])
  expect(await after('summon ', '/nonexistent')).toEqual([])
  expect(await after(`--home ${station.home} persona show F`, '/nonexistent')).toEqual(['forge'])
})

const shells = [
  ['bash', ['--norc', '--noprofile'], 'eval "$(crewmesh completion bash)"'],
  ['zsh', ['-f'], 'autoload compinit; compinit -uD; eval "$(crewmesh completion zsh)"'],
  ['fish', ['--no-config'], 'set fish_autosuggestion_enabled 0; crewmesh completion fish | source'],
] as const

for (const [name, flags, load] of shells) {
  const program = pathOf(name)
  test.runIf(program && pathOf('tmux'))(`Tab completes in ${name}`, async () => {
    const machine = await staffedMachine()
    writeFileSync(join(machine.user, 'coverage.txt'), '')
    const shell = new Shell(machine, machine.user, [program ?? name, ...flags])
    shell.enter(`${load}; echo load''ed`)
    await shell.shows('loaded')
    for (const [typed, completed] of [
      ['crewmesh repo', 'crewmesh report '],
      ['se', 'report send '],
      ['harbor@l', 'send harbor@laptop '],
      ['--top', 'laptop --topic '],
      ['x cov', '--topic x coverage.txt'],
    ] as const) {
      shell.type(`${typed}\t`)
      await shell.shows(completed.trimEnd())
    }
    expect(shell.screen()).toContain('crewmesh report send harbor@laptop --topic x coverage.txt')
  })
}
