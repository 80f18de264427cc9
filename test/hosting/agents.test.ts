import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { countTokens } from 'gpt-tokenizer'
import { expect, test } from 'vitest'
import { makeProject } from '../assignments/project.ts'
import { runCli } from '../support/cli.ts'
import { addAgent, isAlive } from '../support/scripted-agent.ts'
import { bytesOf, refusal, startCrew, TestStation } from '../support/stations.ts'

test('an agent on another station is briefed, edits, finishes, and its work comes back with what it cost', async () => {
  const [laptop, buildbox] = await startCrew('laptop', 'buildbox')
  const forge = await addAgent(
    buildbox,
    { name: 'forge', family: 'openai', prompt: 'Prefer small diffs.' },
    laptop,
  )
  const project = makeProject({ 'auth.js': 'old\n' })
  project.write('auth.js', 'uncommitted\n')
  await laptop.client.instructionsSet({ cwd: project.cwd, text: 'Tabs, never spaces.' })
  const args = ['summon', 'forge', 'fix auth', '--goal', 'ship today', '--wait', '--json']
  const watching = runCli(args, { home: laptop.home, cwd: project.cwd })

  const turn = await forge.next()
  const headings = turn.text.match(/^#+ .*/gm)
  expect(headings).toEqual([
    '# Crew rules',
    '# Your role: engineer',
    '# Project instructions',
    '# Briefing from operator@laptop',
    ...[
      'Situation',
      'Goal',
      'Task',
      'Key files',
      'Constraints',
      'Deliverable',
      'Success criteria',
      'Roster',
    ].map((part) => `## ${part}`),
  ])
  for (const words of [
    'Prefer small diffs.',
    '> Tabs, never spaces.',
    '> ship today',
    '> fix auth',
    'Changed: "auth.js"',
  ])
    expect(turn.text).toContain(words)
  turn.write('auth.js', 'fixed\n')
  await turn.say('thinking aloud')
  await turn.update({
    sessionUpdate: 'usage_update',
    used: 1,
    size: 9,
    cost: { amount: 0.25, currency: 'USD' },
  })
  await turn.finish('Fixed it.', {
    usage: { totalTokens: 900, inputTokens: 200, outputTokens: 100, cachedReadTokens: 600 },
  })

  const { json, status, stderr } = await watching
  expect({ status, ...json }).toMatchObject({
    status: 0,
    state: 'done',
    family: 'openai',
    tokens: 300,
    costUsd: 0.25,
  })
  expect(stderr).toMatch(/thinking aloud.*Fixed it\.\s+## Read\nthe code/s)
  expect(project.git('show', `${json.branch}:auth.js`)).toBe('fixed')
  expect(isAlive(forge.processes[0].pid)).toBe(false)
})

test.each(['reviewer', 'engineer'])(
  "a %s's tools and standing instructions are within 2,000 tokens",
  async (role) => {
    const [laptop] = await startCrew('laptop')
    const agent = await addAgent(laptop, { name: 'atlas', role })
    await laptop.client.summon({ persona: 'atlas' })
    const turn = await agent.next()
    const { tools } = await (await turn.session.tools()).listTools()
    expect(tools.map(({ name }) => name)).toEqual(
      expect.arrayContaining('roster message inbox summon wait report remember recall finish'.split(' ')),
    )
    expect(countTokens(JSON.stringify(tools) + turn.text.split('# Briefing')[0])).toBeLessThan(2000)
  },
)

test("a lead reads its operator's checkout, is woken with each result, and hands the change to a reviewer", async () => {
  const [laptop, buildbox] = await startCrew('laptop', 'buildbox')
  const atlas = await addAgent(laptop, { name: 'atlas', role: 'lead' }, buildbox)
  const forge = await addAgent(buildbox, { name: 'forge' }, laptop)
  const harbor = await addAgent(buildbox, { name: 'harbor', role: 'reviewer' }, laptop)
  expect((await refusal(buildbox.client.summon({ persona: 'atlas' }))).code).toBe('not-allowed')
  const project = makeProject({ 'auth.js': 'old\n' })
  const { id } = await laptop.client.summon({ persona: 'atlas', task: 'get auth fixed', cwd: project.cwd })

  let lead = await atlas.next()
  expect(lead.cwd).toBe(project.cwd)
  expect(await lead.ask({ kind: 'edit', locations: [{ path: join(lead.cwd, 'auth.js') }] })).toBe(
    'reject_once',
  )
  await lead.say('I will delegate.')
  const work = (await lead.call('summon', { persona: 'forge', task: 'fix it' })).match(/assignment (\w+)/)[1]
  lead.end()
  const engineer = await forge.next()
  expect(engineer.text).toContain('> get auth fixed')
  engineer.write('auth.js', 'new\n')
  expect(await engineer.call('verdict', { result: 'PASS', reason: 'mine' })).toContain(
    'There is no tool "verdict"',
  )
  await engineer.finish('Swapped old for new.')

  lead = await atlas.next()
  expect(lead.text).toMatch(/forge@buildbox: done\. It changed files.*> Swapped old for new\./s)
  await lead.call('summon', { role: 'reviewer', ref: work })
  lead.end()
  const reviewer = await harbor.next()
  expect(reviewer.text).toContain('> -old\n> +new')
  await expect(reviewer.finish()).rejects.toThrow(/Give your verdict first/)
  await reviewer.call('verdict', { result: 'REJECT', reason: 'auth.js:1 has no test' })
  await reviewer.finish()

  lead = await atlas.next()
  expect(lead.text).toMatch(/verdict REJECT.*> auth.js:1 has no test/s)
  await lead.finish()
  expect(await laptop.client.wait({ id })).toMatchObject({ state: 'done', branch: null })
  expect(project.git('status', '--porcelain')).toBe('')
})

test('--continue takes up the same session and branch, and a new assignment gets none of the old mail', async () => {
  const [laptop, buildbox] = await startCrew('laptop', 'buildbox')
  const forge = await addAgent(buildbox, { name: 'forge', quirks: { loads: 'replay' } }, laptop)
  const { cwd, git, read } = makeProject({ 'a.txt': 'a\n' })
  const first = await laptop.client.summon({ persona: 'forge', task: 'add b', cwd })
  const turn = await forge.next()
  turn.write('b.txt', 'b\n')
  await laptop.client.message({ to: 'forge', text: 'stale words', wait: true })
  await expect(turn.finish()).rejects.toThrow(/Not yet/)
  await turn.finish('Added b.')
  const { branch } = await laptop.client.wait({ id: first.id })

  const { id } = await laptop.client.summon({ continues: first.id, task: 'and c', cwd })
  const again = await forge.next()
  expect(forge.loaded).toEqual([turn.session.id])
  expect(again.text).toMatch(/> add b.*> Added b\..*> and c/s)
  expect(again.text).not.toContain('stale words')
  again.write('c.txt', 'c\n')
  await again.finish()
  expect((await laptop.client.wait({ id })).branch).toBe(branch)
  expect(git('ls-tree', '--name-only', branch)).toBe('a.txt\nb.txt\nc.txt')
  expect(String(await bytesOf(laptop.client.screen({ name: id })))).not.toContain('words from the past')
  await laptop.client.apply({ id, cwd })
  expect(read('b.txt') + read('c.txt')).toBe('b\nc\n')
})

test('edits to the rules, the role and the instructions reach the next turn, and only when they have changed', async () => {
  const [laptop] = await startCrew('laptop')
  const atlas = await addAgent(laptop, { name: 'atlas', role: 'lead' })
  await laptop.client.summon({ persona: 'atlas' })
  const nextPrompt = async () => {
    await laptop.client.message({ to: 'atlas', text: 'go on' })
    const turn = await atlas.next()
    turn.end()
    return turn.text
  }
  ;(await atlas.next()).end()
  expect(await nextPrompt()).not.toContain('# Crew rules')
  mkdirSync(join(laptop.home, 'prompts'))
  writeFileSync(join(laptop.home, 'prompts/rules.md'), '\ufeffBe brief.\r\nBe right.\r\n')
  await laptop.client.personaEdit({ name: 'atlas', prompt: 'Speak Latin.' })
  await laptop.client.instructionsSet({ text: 'No new dependencies.' })
  expect(await nextPrompt()).toMatch(
    /# Crew rules\nBe brief\.\nBe right\..*Speak Latin\..*> No new dependencies\./s,
  )
  expect(atlas.processes).toHaveLength(1)
})

test("an agent gets only the variables that its definition passes, whatever the station's environment holds", async () => {
  const laptop = await new TestStation('laptop').found()
  await laptop.stop()
  const env = { ANTHROPIC_API_KEY: 'dummy', CLAUDECODE: '1', WANTED: 'yes' }
  await runCli(['start'], { home: laptop.home, env })
  await laptop.start()
  const forge = await addAgent(laptop, { name: 'forge', env: ['WANTED'], searchPath: '/from/the/shell:.' })
  await laptop.client.summon({ persona: 'forge' })
  await forge.next()
  const given = forge.processes[0].env
  expect([given.ANTHROPIC_API_KEY, given.CLAUDECODE, given.WANTED]).toEqual([undefined, undefined, 'yes'])
  expect(given.PATH.split(':')).toContain('/from/the/shell')
  expect(given.PATH.split(':')).not.toContain('.')
  expect((await laptop.client.personaShow({ name: 'forge' })).env).toEqual(['WANTED'])
})

test('an agent that cannot use its git folder, or the socket, still reports through MCP, and the station commits', async () => {
  const [laptop] = await startCrew('laptop')
  const forge = await addAgent(laptop, { name: 'forge' })
  const { cwd, git } = makeProject({ 'a.txt': 'a\n' })
  const { id } = await laptop.client.summon({ persona: 'forge', cwd })
  const turn = await forge.next()
  rmSync(join(turn.cwd, '.git'), { recursive: true })
  turn.write('a.txt', 'changed\n')
  await turn.finish()
  expect(git('show', `${(await laptop.client.wait({ id })).branch}:a.txt`)).toBe('changed')
})
