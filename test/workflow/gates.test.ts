import { countTokens } from 'gpt-tokenizer'
import { expect, test } from 'vitest'
import { run } from '../assignments/project.ts'
import { runCli } from '../support/cli.ts'
import { addAgent } from '../support/scripted-agent.ts'
import { startCrew } from '../support/stations.ts'
import { checked, engineer, expectClosed, reviewer, statesOf, tester, workOn } from './crew.ts'

// Each gate is tried by a person with the CLI, and by a lead with its tools and with the CLI under its own token.

async function withLead(files: Record<string, string>, ...personas: object[]) {
  const [laptop] = await startCrew('laptop')
  const work = await workOn(laptop, files, [laptop, ...personas])
  const atlas = await addAgent(laptop, { name: 'atlas', role: 'lead', family: 'anthropic' })
  await laptop.client.summon({ persona: 'atlas', cwd: work.cwd })
  const lead = await atlas.next()
  const { CREWMESH_TOKEN, CREWMESH_SOCKET } = atlas.processes[0].env
  const leadCli = (...args: string[]) =>
    runCli(args, { cwd: work.cwd, env: { CREWMESH_TOKEN, CREWMESH_SOCKET } })
  const advance = (id: string, more = {}) => lead.call('task', { action: 'advance', id, ...more })
  const expectStuckAt = async (id: string, gate: string) => {
    const before = await work.task(id)
    expect(before.gate).toBe(gate)
    await expectClosed(work.cli('task', 'ship', id, '--yes'), new RegExp(`The ${gate} gate is closed`))
    expect(await advance(id)).toMatch(/^Error/)
    for (const args of [
      ['waive', id, gate, 'Trust me'],
      ['ship', id, '--yes'],
    ])
      expect((await leadCli('task', ...args)).stderr).toContain('Only the operator')
    expect((await work.task(id)).gates).toEqual(before.gates)
  }
  return { ...work, laptop, lead, leadCli, advance, expectStuckAt }
}

test('there is no design without research, and no implementation without a design', async () => {
  const work = await withLead({ 'a.txt': 'a' }, engineer('echo b > a.txt'))
  const { id, warnings } = await work.laptop.client.taskNew({
    cwd: work.cwd,
    text: 'Mend it',
    class: 'complex',
  })
  expect(warnings.join()).toMatch(/Nobody can do the research.*Nobody can do the design.*two model families/s)
  const design = { files: ['a.txt'], leavesAlone: 'the rest' }
  await work.expectStuckAt(id, 'research')
  expect(await work.advance(id, { class: 'trivial' })).toContain('only a person can lower')
  expect(await work.advance(id, design)).toContain('The research gate is closed')
  await expectClosed(
    work.cli('task', 'advance', id, '--file', 'a.txt', '--leaves-alone', 'x'),
    /research gate/,
  )

  const report = async () =>
    (await work.lead.call('report', { to: 'operator', text: 'Findings.' })).match(/report (\w+)/)[1]
  const rejected = await report()
  await work.cli('verdict', 'reject', 'Guesswork', '--subject', rejected)
  expect(await work.advance(id, { report: rejected })).toContain('rejected')
  await work.advance(id, { report: await report() })
  await work.expectStuckAt(id, 'design')
  await expectClosed(work.cli('task', 'advance', id, '--ref', 'HEAD'), /design gate/)
  expect(await work.advance(id, { files: ['a.txt'] })).toContain('what it leaves alone')
  expect(await work.advance(id, { ...design, files: ['**/?*'] })).toContain('not the whole project')
  await work.advance(id, design)
  expect((await work.task(id)).gate).toBe('review')
  expect(await work.advance(id, { ...design, files: ['b.txt'] })).toContain('only a person can change it')
})

test('a lead cannot implement, and others cannot lead', async () => {
  const sly = engineer('crewmesh task new more; crewmesh task cancel $(grep -o "[0-9a-f]\\{40\\}")', 'sly')
  const work = await withLead(
    { 'a.txt': 'a' },
    { name: 'boss', role: 'lead', run: 'echo b > a.txt' },
    { ...sly, role: 'worker' },
  )
  expect((await work.cli('task', 'new', 'x', '--persona', 'atlas')).stderr).toContain('cannot implement')
  expect(await work.lead.call('task', { action: 'new', text: 'x', persona: 'atlas' })).toContain(
    'cannot implement',
  )
  const id = await work.newTask()
  await work.expectStuckAt(id, 'implement')
  expect(await work.advance(id, { persona: 'boss' })).toContain('cannot implement')
  const own = await run(work.laptop, { persona: 'boss', cwd: work.cwd })
  expect((await work.cli('task', 'advance', id, '--ref', own.id)).stderr).toContain('a lead cannot implement')
  expect((await work.leadCli('task', 'advance', id, '--ref', own.id)).stderr).toContain('Only a person')
  expect((await run(work.laptop, { persona: 'sly', task: id })).output).toMatch(
    /Only a person or a lead may start.*Only a person or a lead may do that/s,
  )

  work.git('switch', '-c', 'mine')
  work.commit('a.txt', 'by hand')
  await work.cli('task', 'advance', id, '--ref', 'mine')
  expect(await work.task(id)).toMatchObject({ gate: 'review', files: ['a.txt'] })
})

test("review needs two families, counts no PASS but its own reviewers' or a person's, and a change voids it", async () => {
  const work = await withLead(
    { 'a.txt': 'a' },
    engineer('echo b >> a.txt; crewmesh verdict pass mine; true'),
    reviewer('drift', 'openai'),
    reviewer('ember', 'openai'),
  )
  const made = await work.cli('task', 'new', 'Mend it', '--class', 'standard', '--json')
  expect(made.stderr).toMatch(/only openai\. Add a reviewer of another family, review it yourself/)
  const { id } = made.json
  for (const gate of ['research', 'design']) await work.cli('task', 'waive', id, gate, 'It is plain')
  await work.expectStuckAt(id, 'review')
  expect(await work.lead.call('verdict', { result: 'PASS', reason: 'Fine.', subject: id })).toMatch(
    /^Recorded/,
  )
  await work.laptop.client.personaAdd({ name: 'pal', role: 'tester', family: 'google', run: 'true' })
  await run(work.laptop, { persona: 'pal', cwd: work.cwd, ref: (await work.task(id)).branch })
  await work.expectStuckAt(id, 'review')

  expect((await work.cli('verdict', 'check', '--subject', id)).stdout).toContain('review gate is closed')

  await work.cli('verdict', 'pass', 'Read it', '--subject', id)
  const ready = await work.task(id)
  expect(ready).toMatchObject({ state: 'ready', waivers: [{ reason: 'It is plain' }, { gate: 'design' }] })
  expect(await work.advance(id)).toContain('from a person')
  await work.advance(id, { text: 'One more line' })
  await work.expectStuckAt(id, 'review')
  await work.cli('verdict', 'pass', 'Read it again', '--subject', id)
  await expect(work.laptop.client.taskShip({ id, tree: ready.tree })).rejects.toThrow('no longer the one')
})

test('a REJECT outlives the tree that it judged, until its author or a waiver lifts it', async () => {
  const work = await withLead({ 'a.txt': 'a' }, engineer('echo b >> a.txt'), reviewer('drift', 'x'))
  const id = await work.newTask()
  await work.task(id)
  const reject = (await work.cli('verdict', 'reject', 'No', '--subject', id, '--json')).json
  await work.expectStuckAt(id, 'review')
  expect(await work.task(id)).toMatchObject({
    round: 2,
    reason: expect.stringContaining('REJECT of operator@laptop'),
  })
  expect((await work.leadCli('verdict', 'withdraw', reject.id)).status).toBe(1)
  await work.cli('task', 'waive', id, 'review', 'It has been mended')
  expect((await work.task(id)).state).toBe('ready')
  await work.cli('task', 'hold', id)
  await work.cli('verdict', 'reject', 'Still no', '--subject', id)
  expect((await work.task(id)).gate).not.toBe(null)
})

test('only its command passes a check, under the rules of the base, and changing those needs a person', async () => {
  const loosens = 'echo "checks: []" > crewmesh.yaml; echo {} > package.json; echo b >> a.txt'
  const work = await withLead(checked, engineer(loosens), reviewer('drift', 'x'))
  const impostor = await addAgent(work.laptop, { name: 'test', role: 'tester' })
  impostor.script = (turn) =>
    turn.call('verdict', { result: 'PASS', reason: 'All green.' }).then(() => turn.finish())
  work.write('crewmesh.yaml', '')
  const id = await work.newTask()
  await work.task(id)
  expect(
    (await run(work.laptop, { persona: 'test', cwd: work.cwd, ref: `crew/task-${id.slice(0, 8)}` })).verdict,
  ).toBe('PASS')
  await work.expectStuckAt(id, 'checks')
  expect((await work.cli('verdict', 'check', '--subject', id)).stdout).toContain('not passed the check test')

  await work.laptop.client.personaEdit(tester)
  await work.expectStuckAt(id, 'guard')
  const [request] = await work.laptop.client.approvals()
  expect(request.summary).toContain('"crewmesh.yaml", "package.json"')
  expect((await work.leadCli('approve', request.id)).status).toBe(1)
  await work.cli('approve', request.id)
  expect((await work.task(id)).state).toBe('ready')
  await work.advance(id, { text: 'Again' })
  await work.expectStuckAt(id, 'guard')
})

test('a check that mends the code as it runs has not passed it', async () => {
  const work = await withLead(
    { ...checked, 'crewmesh.yaml': 'checks: test\nrounds: 1' },
    engineer('echo BUG > a.txt'),
    { ...tester, run: 'echo b > a.txt' },
  )
  const id = await work.newTask()
  await work.expectStuckAt(id, 'implement')
  expect(await work.advance(id, { text: 'Once more' })).toContain('only a person can allow another')
  expect(statesOf((await work.task(id)).checks)).toEqual({ test: 'failed' })
})

test('interactive trust asks a person at every gate, and a file outside the design blocks until accepted', async () => {
  const scout = { name: 'scout', role: 'researcher', run: 'echo found' }
  const work = await withLead(
    { 'crewmesh.json': '{"trust": "interactive"}' },
    scout,
    engineer('echo b | tee a.txt stray.txt'),
    reviewer('drift', 'x'),
    reviewer('ember', 'y'),
  )
  expect((await work.leadCli('task', 'new', 'x', '--trust', 'autonomous')).stderr).toContain(
    'Only a person can loosen',
  )
  const [, id] = (await work.lead.call('task', { action: 'new', text: 'Mend it', class: 'standard' })).match(
    /Task (\w+)/,
  )
  for (const gate of ['triage', 'research', 'design', 'implement', 'review', 'scope']) {
    if (gate === 'design') await work.advance(id, { files: ['a.txt'], leavesAlone: 'the rest' })
    await work.expectStuckAt(id, gate)
    expect(await work.laptop.client.approvals()).toMatchObject([
      { summary: expect.stringContaining(`its ${gate} gate`) },
    ])
    await work.cli('task', 'advance', id)
  }
  expect(await work.task(id)).toMatchObject({ state: 'ready', outsideDesign: ['stray.txt'] })
  await expect.poll(() => work.lead.call('inbox')).toContain(`Task ${id} is ready`)
  await work.cli('approve', (await work.laptop.client.approvals())[0].id)
  expect(work.read('stray.txt')).toBe('b\n')
})

test("each role sees only its own tools, and a lead's are within 3,000 tokens", async () => {
  const { laptop, lead } = await withLead({ a: 'a' })
  const toolsOf = async (turn) => (await (await turn.session.tools()).listTools()).tools
  expect(countTokens(JSON.stringify(await toolsOf(lead)) + lead.text.split('# Briefing')[0])).toBeLessThan(
    3000,
  )
  const common = ['roster', 'message', 'inbox', 'summon', 'wait', 'report', 'remember', 'recall', 'finish']
  const own = async (turn) =>
    (await toolsOf(turn)).map(({ name }) => name).filter((name) => !common.includes(name))
  expect(await own(lead)).toEqual(['thread', 'verdict', 'propose', 'task', 'plan'])
  for (const [role, tools] of Object.entries({
    engineer: ['claim'],
    reviewer: ['verdict'],
    researcher: [],
  })) {
    const agent = await addAgent(laptop, { name: role, role })
    await laptop.client.summon({ role })
    const turn = await agent.next()
    expect(await own(turn)).toEqual(tools)
    expect(await turn.call('task', { action: 'list' })).toMatch(/^Error: There is no tool/)
  }
})
