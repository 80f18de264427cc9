import { expect, test } from 'vitest'
import { turnstile } from '../assignments/project.ts'
import { addAgent } from '../support/scripted-agent.ts'
import { bytesOf, startCrew } from '../support/stations.ts'
import { engineer, mailOf, reviewer, statesOf, tester, workOn } from './crew.ts'

/** Runs the last `$ ` line of its briefing. */
const obedient = (name: string, more = {}) => ({
  ...engineer('eval "$(grep "^\\$ " | tail -n 1 | cut -c 3-)"', name),
  slots: 9,
  ...more,
})
const unit = (name: string, command: string, more = {}) => ({
  name,
  task: `$ ${command}`,
  files: [`${name}.txt`],
  ...more,
})

test('seven units in four waves run across three stations, through a failure and a restart', async () => {
  const [laptop, buildbox, attic] = await startCrew('laptop', 'buildbox', 'attic')
  const atlas = await addAgent(laptop, { name: 'atlas', role: 'lead' })
  atlas.script = (turn) => turn.finish(turn.text.includes('spec says 7') ? 'They agree.' : 'No reports.')
  const work = await workOn(
    laptop,
    { 'seed.txt': 'old\n' },
    [buildbox, obedient('forge'), tester],
    [
      attic,
      obedient('ember'),
      {
        ...engineer('grep -e "spec says 7" -e "exited with status 4" -e "Try harder" > docs.txt', 'quill'),
        role: 'writer',
      },
    ],
  )
  work.write('seed.txt', 'uncommitted\n')
  const slow = turnstile()
  const after = (persona: string, ...dependencies: string[]) => ({ persona, dependencies })
  const units = [
    unit('spec', 'cp seed.txt spec.txt; echo spec says $((3+4))', after('forge')),
    unit('api', `${slow.command}; cp spec.txt api.txt`, {
      ...after('forge', 'spec'),
      success: 'No bugs',
      check: 'test',
    }),
    unit('ui', 'cp spec.txt ui.txt', after('ember', 'spec')),
    unit('docs', 'exit 4', after('ember', 'spec')),
    unit('app', 'cat api.txt ui.txt > app.txt', after('ember', 'api', 'ui')),
    unit('site', 'cp docs.txt site.txt', after('forge', 'docs')),
    unit('all', 'cat app.txt site.txt > all.txt', after('forge', 'app', 'site')),
  ]
  work.write('plan.json', JSON.stringify({ title: 'Shop', units }))
  expect(
    (await work.cli('plan', 'check', 'plan.json', '--json')).json.waves.map(({ length }) => length),
  ).toEqual([1, 3, 2, 1])
  const { id, state } = (await work.cli('plan', 'run', 'plan.json', '--json')).json
  expect([state, await laptop.client.assignments()]).toEqual(['awaiting-approval', []])
  await work.cli('approve', id)

  await slow.entered()
  await expect
    .poll(async () => statesOf((await laptop.client.planShow({ id })).units))
    .toMatchObject({ ui: 'done', docs: 'failed' })
  expect((await attic.client.claimList()).map(({ paths }) => paths)).toContainEqual(['api.txt'])
  await laptop.kill()
  slow.open()
  await laptop.start()
  const partial = await work.plan(id)
  expect(partial.state).toBe('partial')
  expect(statesOf(partial.units)).toMatchObject({ api: 'done', app: 'done', site: 'blocked', all: 'blocked' })
  const read = async (id: string) => String(await bytesOf(laptop.client.reportRead({ id })))
  expect(await read(partial.report)).toMatch(
    /Wave 2: 2 of 3 done \(partial\).*"api\.txt".*What remains\ndocs, site, all/s,
  )

  expect((await work.cli('plan', 'retry', id, 'api')).stderr).toContain('Only a unit that has failed')
  const done = (
    await work.cli('plan', 'retry', id, 'docs', 'Try harder', '--persona', 'quill', '--wait', '--json')
  ).json
  expect(done.units.map(({ tries }) => tries)).toEqual([1, 1, 1, 2, 1, 1, 1])
  expect(work.git('show', `${done.branch}:all.txt`)).toMatch(
    /^uncommitted\nuncommitted\n.*spec says 7.*status 4.*Try harder/s,
  )
  expect(await read(done.synthesis)).toContain('They agree.')
  await expect.poll(() => laptop.client.claimList()).toEqual([])
  expect((await laptop.client.assignments()).filter(({ ended }) => !ended)).toEqual([])
  expect(work.git('branch', '--format=%(refname:short)').split('\n')).toEqual([done.branch, 'main'])
  await work.cli('apply', id)
  expect([work.read('seed.txt'), work.read('app.txt')]).toEqual([
    'uncommitted\n',
    'uncommitted\nuncommitted\n',
  ])
})

test('five units run at once, and one waits for files that a person has claimed', async () => {
  const [laptop] = await startCrew('laptop')
  const work = await workOn(laptop, { a: 'a' }, [laptop, obedient('forge')])
  const slow = turnstile()
  await work.cli('claim', 'u0.txt')
  const id = await work.newPlan(
    ...Array.from({ length: 7 }, (_, index) => unit(`u${index}`, `${slow.command}; touch u${index}.txt`)),
  )
  await slow.entered(5)
  expect((await laptop.client.planShow({ id })).units.map(({ state }) => state)).toEqual([
    'waiting',
    ...Array(5).fill('running'),
    'pending',
  ])
  expect((await work.cli('claim', 'u1.txt')).stderr).toContain('unit u1 of plan')
  slow.open()
  expect((await work.plan(id)).units[0].reason).toContain('claimed by operator@laptop')
  await work.cli('claim', 'release')
  const { state, branch } = await work.plan(id)
  expect([state, work.git('ls-tree', branch).split('\n').length]).toEqual(['done', 8])
})

test('a unit that strays is reopened, and one that does not meet its criteria is not merged', async () => {
  const [laptop] = await startCrew('laptop')
  const repents = engineer('if grep -q "not its own: \\"x"; then rm x; else touch x sorry.txt; fi', 'sorry')
  const work = await workOn(laptop, { a: 'a' }, [
    laptop,
    obedient('forge'),
    repents,
    reviewer('drift', 'x', '! grep -r BUG .  --include=*.txt'),
  ])
  const by = { persona: 'forge' }
  const plan = await work.plan(
    await work.newPlan(
      unit('sorry', '', { persona: 'sorry' }),
      unit('stubborn', 'touch y.lock', { ...by, files: [] }),
      unit('buggy', 'echo BUG > buggy.txt', { ...by, success: 'No bugs' }),
    ),
  )
  expect(plan.units).toMatchObject([
    { state: 'done', tries: 2 },
    { state: 'failed', tries: 3, reason: expect.stringContaining('"y.lock"') },
    { state: 'failed', reason: expect.stringMatching(/drift.*REJECT/) },
  ])
  expect(work.git('ls-tree', '--name-only', plan.branch)).toBe('a\nsorry.txt')
})

test("a manifest change asks the file's owner or else a person, and a conflict is reported", async () => {
  const [laptop] = await startCrew('laptop')
  const keeper = { ...tester, name: 'keeper', owns: ['npm=package.json'], run: '! grep evil package.json' }
  const work = await workOn(laptop, { 'package.json': '{}\n' }, [laptop, obedient('forge'), keeper])
  const writes = (name: string, file = 'package.json') => unit(name, `echo ${name} > ${file}`)
  const id = await work.newPlan(writes('one'), writes('two'), writes('evil'), writes('rust', 'Cargo.toml'))
  const { units } = await work.plan(id)
  const loser = units.slice(0, 2).find(({ state }) => state === 'failed')
  expect(loser.conflicts).toEqual(['package.json'])
  expect(units.slice(2)).toMatchObject([
    { state: 'failed', reason: expect.stringMatching(/keeper.*REJECT/) },
    { state: 'waiting' },
  ])
  await expect.poll(() => mailOf(laptop)).toContain('rust is waiting')

  const [request] = await laptop.client.approvals()
  await work.cli('approve', request.id)
  await laptop.client.planRetry({ id, unit: loser.name })
  const { branch } = await work.plan(id)
  expect(['package.json', 'Cargo.toml'].map((file) => work.git('show', `${branch}:${file}`))).toEqual([
    loser.name,
    'rust',
  ])
})

test('a lead drafts a plan from a sentence, cannot approve it, and adds the synthesis', async () => {
  const [laptop] = await startCrew('laptop')
  const work = await workOn(laptop, { a: 'a' }, [laptop, obedient('forge')])
  const atlas = await addAgent(laptop, { name: 'atlas', role: 'lead' })
  await work.cli('plan', 'draft', 'Make a b')
  const turn = await atlas.next()
  const run = (content: string, more = {}) => turn.call('plan', { action: 'run', content, ...more })
  expect(await run('units:\n  b: {task: x, files: b, persona: atlas}')).toMatch(/plan:2: No persona fits b/)
  expect(await run('units: [{name: b, task: x}]', { approve: true })).toMatch(/^Error/)
  const [, id] = (await run('units:\n  b: {task: $ touch b, files: b}')).match(/Plan (\w+)/)
  turn.end()
  await work.cli('plan', 'run', id)
  const woken = await atlas.next()
  expect(woken.text).toMatch(/is done.*contradiction/)
  await woken.call('plan', { action: 'synthesis', id, text: 'There is a b.' })
  expect(String(await bytesOf(laptop.client.reportRead({ id: (await work.plan(id)).synthesis })))).toBe(
    'There is a b.\n',
  )
})

test('a file in one unit and a folder of its name in another is a conflict', async () => {
  const [laptop] = await startCrew('laptop')
  const work = await workOn(laptop, { a: 'a' }, [laptop, obedient('forge')])
  const { units } = await work.plan(
    await work.newPlan(
      unit('file', 'touch x.d', { files: ['*.d'] }),
      unit('folder', 'mkdir x.d; touch x.d/y.c', { files: ['*/y.c'] }),
    ),
  )
  expect(units.flatMap(({ conflicts }) => conflicts)).toEqual(['x.d'])
})
