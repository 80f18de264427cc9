// node examples/try.js PLAN [--agent claude|codex|gemini|opencode] [--yes]
// Runs a plan on a throwaway station and repository. Without --agent, stand-ins take the models' place.
import { execFileSync, spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline/promises'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { connect, init, stop } from 'crewmesh'

const options = { agent: { type: 'string' }, yes: { type: 'boolean' } }
const { values, positionals } = parseArgs({ options, allowPositionals: true })
const [file = fileURLToPath(new URL('fan-out.yaml', import.meta.url))] = positionals
const content = readFileSync(file, 'utf8')

const folder = mkdtempSync(join(tmpdir(), 'crewmesh-example-'))
const [home, cwd] = [join(folder, 'station'), join(folder, 'project')]
const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url))
const show = (...args) =>
  spawnSync(process.execPath, [pathOf('../bin/crewmesh.js'), '--home', home, ...args], {
    cwd,
    stdio: 'inherit',
  })

async function agrees(question) {
  if (values.yes || !process.stdin.isTTY) return values.yes
  const terminal = createInterface({ input: process.stdin, output: process.stdout })
  return /^y/i.test(await terminal.question(`${question} [y/N] `).finally(() => terminal.close()))
}

execFileSync('git', ['init', '--quiet', cwd])
await init({ home, station: 'example', listen: '127.0.0.1:0' })
const crew = await connect({ home, cwd })
process.once('SIGINT', () => crew.close())
try {
  const standIn = {
    run: '"$NODE" "$SCRIPT"',
    env: [`NODE=${process.execPath}`, `SCRIPT=${pathOf('stand-in.js')}`],
  }
  const roles = {
    atlas: 'lead',
    scout: 'researcher',
    plumb: 'architect',
    forge: 'engineer',
    drift: 'reviewer',
    harbor: 'tester',
  }
  for (const [name, role] of Object.entries(roles))
    await crew.personaAdd({ name, role, slots: 3, ...(values.agent ? { agent: values.agent } : standIn) })
  const readiness = await crew.personaCheck({ name: 'forge', install: true })
  if (readiness.state !== 'ready') throw new Error(readiness.message)

  let plan = await crew.planRun({ file, content })
  while (!['done', 'partial', 'cancelled'].includes(plan.state)) {
    for (const { id, from, summary } of await crew.approvals()) {
      console.log(`${from} asks:\n${summary}\n`)
      await ((await agrees('Approve?')) ? crew.approve({ id }) : crew.deny({ id }))
    }
    plan = await crew.planShow({ id: plan.id, wait: true, timeoutMs: 300 })
  }
  for (const report of [plan.report, plan.synthesis]) if (report) show('report', 'read', report)
  if (plan.branch) show('diff', plan.id)
  if ((await crew.personaShow({ name: 'harbor' })).commands.length > 0) show('persona', 'show', 'harbor')
  process.exitCode = plan.state === 'done' ? 0 : 3
} finally {
  await crew.close()
  await stop({ home })
  rmSync(folder, { recursive: true })
}
