import { expect, test } from 'vitest'
import { makeProject } from '../assignments/project.ts'
import { runCli } from '../support/cli.ts'
import { startCrew } from '../support/stations.ts'
import { addProgram, programs, report } from './programs.ts'

const { claude, codex, gemini } = programs

test('a Claude lead has a Codex engineer fix and a Gemini reviewer judge, on three stations', async () => {
  const [laptop, buildbox, attic] = await startCrew('laptop', 'buildbox', 'attic')
  const project = makeProject({ 'auth.js': 'old\n' })
  project.write('notes.txt', 'uncommitted\n')

  await addProgram(buildbox, laptop, { name: 'forge', agent: 'codex', family: 'openai' }, function* () {
    yield codex.write('fix.js', 'export const fixed = true\n')
    yield codex.crew('finish', report('Added fix.js.'))
  })
  await addProgram(
    attic,
    laptop,
    { name: 'harbor', agent: 'gemini', role: 'reviewer' },
    function* ({ last }) {
      expect(last).toContain('> +export const fixed = true')
      expect((yield gemini.run('git diff HEAD --stat')).last).not.toMatch(/denied|cancel/i)
      yield gemini.crew('verdict', { result: 'PASS', reason: 'It reads well.' })
      yield gemini.crew('finish', report('Nothing blocks it.'))
    },
  )
  await addProgram(laptop, laptop, { name: 'atlas', agent: 'claude', role: 'lead' }, function* () {
    const summoned = yield claude.crew('summon', { persona: 'forge', task: 'fix the auth module' })
    const [, ref] = summoned.last.match(/as assignment (\w+)/)
    expect((yield 'Waiting for forge.').last).toContain('> Added fix.js.')
    yield claude.crew('summon', { persona: 'harbor', task: 'review it', ref })
    expect((yield 'Waiting for harbor.').last).toContain('verdict PASS')
    yield claude.crew('finish', report(`Fixed in ${ref}, and passed.`))
  })

  const place = { home: laptop.home, cwd: project.cwd }
  const task = 'summon forge to fix the auth module and harbor to review it'
  const { status, stdout } = await runCli(['summon', 'atlas', task, '--timeout', '3m'], place)
  expect(status).toBe(0)
  const [, fix] = stdout.match(/Fixed in (\w+), and passed/)
  expect((await laptop.client.assignments()).map(({ family, state }) => `${family} ${state}`)).toEqual([
    'anthropic done',
    'openai done',
    'google done',
  ])
  expect((await runCli(['verdict', 'check'], place)).status).toBe(3)
  await runCli(['apply', fix], place)
  expect(project.read('fix.js')).toBe('export const fixed = true\n')
  expect((await runCli(['verdict', 'check'], place)).status).toBe(0)
}, 240_000)
