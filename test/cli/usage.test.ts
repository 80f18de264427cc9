import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { commandReference, referenceFile } from '../../scripts/generate-commands.ts'
import { type Commands, examplesOf } from '../../src/cli/command.ts'
import { Invocation } from '../../src/cli/invocation.ts'
import { buildProgram, sections } from '../../src/cli/program.ts'
import { duration, formatDuration } from '../../src/cli/values.ts'
import { runCli } from '../support/cli.ts'

test('docs/commands.md is current; if not, run `npm run generate`', async () => {
  expect(readFileSync(referenceFile, 'utf8')).toBe(await commandReference())
})

test('program.ts takes in every file of src/cli/commands', () => {
  const program = readFileSync('src/cli/program.ts', 'utf8')
  expect(readdirSync('src/cli/commands').filter((file) => !program.includes(`'./commands/${file}'`))).toEqual(
    [],
  )
})

const examplesIn = (commands: Commands): string[] =>
  Object.values(commands).flatMap((one) => (one.commands ? examplesIn(one.commands) : examplesOf(one)))

test('every example in the help is accepted by its command', async () => {
  for (const example of Object.values(sections).flatMap(examplesIn)) {
    const words = example.replace(/ (?:[<>]|&&) .*/, '').match(/'[^']*'|\S+/g) ?? []
    const args = words.slice(1).map((word) => word.replaceAll("'", ''))
    const program = await buildProgram(new Invocation(args))
    program.hook('preAction', () => {
      throw new Error('about to run')
    })
    await expect(program.parseAsync(args, { from: 'user' }), example).rejects.toThrow('about to run')
  }
})

test.each([
  [['mesage'], 'Did you mean message?'],
  [['persona', 'ad'], 'Did you mean add?'],
  [['inbox', '--folow'], 'Did you mean --follow?'],
  [['persona'], 'crewmesh persona --help'],
  [['message', 'all'], "argument 'text'"],
  [['message', 'all', '- a list'], 'Put -- before'],
  [['invite', '--expires', '5'], 'such as 90s'],
  [['history', '--limit', '0'], 'whole number'],
  [['summon'], 'name a persona'],
  [['summon', '--role', 'tester', 'harbor', 'task'], 'name a persona'],
  [['status', '--home'], 'argument missing'],
])('%j is wrong usage', async (args, advice) => {
  const { status, json } = await runCli(['--json', ...args])
  expect(json).toEqual({ error: { code: 'usage', message: expect.stringContaining(advice) } })
  expect(status).toBe(2)
})

test('help is no error, and shows an example', async () => {
  expect(await runCli([])).toMatchObject({ status: 0, stdout: expect.stringContaining('Stations:') })
  const help = await runCli(['report', 'send', '--help'])
  expect(help).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/Examples:\n {2}crewmesh report send/),
  })
  expect((await runCli(['--version'])).stdout).toMatch(/^\d+\.\d+\.\d+\n$/)
})

test('--home and --json go anywhere before --, and errors for people go to stderr harmlessly', async () => {
  const absent = { error: { code: 'no-station', message: expect.stringContaining('/no/where') } }
  expect((await runCli(['--home', '/no/where', '--json', 'verdict', 'list'])).json).toEqual(absent)
  expect((await runCli(['verdict', '--home=/no/where', 'list', '--json'])).json).toEqual(absent)
  expect(await runCli(['--home', '/no/\x1b[2J', 'message', '--', 'all', '--json'])).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/^error: There is no station in \/no\/\\x1b\[2J\./),
  })
})

test('durations', () => {
  expect(['500ms', '90s', '1.5h', '1h30m', '2d'].map(duration).map(formatDuration)).toEqual([
    '500ms',
    '90s',
    '90m',
    '90m',
    '2d',
  ])
  for (const typed of ['', '5', '0s', '-1h', '1w', '1h 5', 'x1s'])
    expect(() => duration(typed), typed).toThrow()
})
