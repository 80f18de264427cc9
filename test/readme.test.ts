import { exec } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { makeProject } from './assignments/project.ts'
import { ScriptedAgent } from './support/scripted-agent.ts'
import { converged, TestStation, temporaryFolder } from './support/stations.ts'

const bin = fileURLToPath(new URL('../bin/crewmesh.js', import.meta.url))
const readme = readFileSync(new URL('../README.md', import.meta.url), 'utf8')

test("the README's commands work as they are typed, with a scripted agent in place of each real one", async () => {
  const machines = { buildbox: new TestStation('buildbox'), laptop: new TestStation('laptop') }
  const project = makeProject({
    'package.json': JSON.stringify({ name: 'shop', scripts: { test: 'grep uncommitted src/api/auth.ts' } }),
    'package-lock.json': JSON.stringify({
      name: 'shop',
      lockfileVersion: 3,
      packages: { '': { name: 'shop' } },
    }),
    'src/api/auth.ts': '// committed\n',
  })
  project.write('src/api/auth.ts', '// uncommitted\n')
  const agent = new ScriptedAgent()
  agent.script = (turn) => turn.finish('It is mended.')

  let printed = ''
  const results = []
  for (const [, machine, command] of readme.matchAll(/^(buildbox|laptop)\$ +(.*)$/gm)) {
    const station = machines[machine]
    const typed = command
      .replace(/--agent \w+/, '--acp "$AGENT"')
      .replace('<invite>', printed.trim().split('\n').at(-1))
    const { stdout } = await promisify(exec)(`crewmesh() { "$NODE" "$BIN" "$@"; }; ${typed}`, {
      cwd: machine === 'laptop' ? project.cwd : '/',
      env: {
        ...{
          PATH: process.env.PATH,
          HOME: temporaryFolder(),
          NODE: process.execPath,
          BIN: bin,
          AGENT: agent.command,
        },
        ...{ CREWMESH_HOME: station.home, CREWMESH_LISTEN: '127.0.0.1:0' },
      },
    })
    printed = stdout
    results.push(stdout)
    if (/ (init|join) /.test(command)) await station.start()
    // As the time that it takes to walk to the other machine would.
    if (command.includes('persona add')) await converged(machines.buildbox, machines.laptop)
  }
  expect(results[3]).toMatch(/\/\/ uncommitted.*PASS from harbor/s)
  expect(results.slice(-2)).toEqual([
    expect.stringContaining('It is mended.'),
    expect.stringContaining('│ It is mended.'),
  ])
})
