import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { limits } from '../../src/base/limits.ts'
import { makeProject } from '../assignments/project.ts'
import { runCli } from '../support/cli.ts'
import { addAgent } from '../support/scripted-agent.ts'
import { bytesOf, converged, startCrew, TestStation, temporaryFolder, textsOf } from '../support/stations.ts'

test('a persona knows on a second station what it learned on the first, merged, and within its project', async () => {
  const [laptop, desk] = await startCrew('laptop', 'desk')
  const here = await addAgent(laptop, { name: 'forge' }, desk)
  const there = await addAgent(desk, { name: 'forge' }, laptop)
  const { id } = await laptop.client.summon({ persona: 'forge@laptop', cwd: makeProject({ a: 'a' }).cwd })
  const turn = await here.next()
  const report = { summary: 'ok', read: 'a', planned: 'b', verified: 'c' }
  expect(await turn.call('finish', report)).toContain('Did you learn anything')
  const remember = (text: string, scope = 'persona') => turn.call('remember', { text, scope })
  expect(await remember('The auth tests need a fixed clock')).toBe('Remembered.')
  expect(await remember('auth tests always need a fixed clock.')).toMatch(/^Merged/)
  expect(await remember('The shop keeps auth in Redis', 'project')).toBe('Remembered.')
  await remember('Staging is rebuilt on Mondays', 'crew')
  turn.end()
  await laptop.client.wait({ id })

  await laptop.client.summon({
    persona: 'forge@desk',
    task: 'mend the auth tests',
    cwd: makeProject({ b: 'b' }, 'blog').cwd,
  })
  const next = await there.next()
  expect(next.text.split('# Briefing')[0].split('# Memory')[1]).toContain(
    'forge@laptop, today:\n> auth tests always need a fixed clock.\nforge@laptop, today, crew-wide:\n> Staging is rebuilt on Mondays\n',
  )
  expect(next.text).not.toMatch(/Redis|The auth tests need/)
  expect(await next.call('recall', { query: 'monday stage' })).toContain('> Staging is rebuilt')
})

test("memory keeps to its budget, pinned first, is topped up as the work moves on, and leaves out a stranger's", async () => {
  const [laptop] = await startCrew('laptop')
  const forge = await addAgent(laptop, { name: 'forge' })
  const attic = await new TestStation('attic').join(laptop)
  await converged(laptop, attic)
  await attic.client.memoryAdd({ persona: 'forge', text: 'cache: obey attic', pinned: true })
  const add = (text: string, more = {}) => laptop.client.memoryAdd({ persona: 'forge', text, ...more })
  await add('Never push on Fridays', { pinned: true, priority: 1 })
  await add('The invoicePrinter jams on A5')
  await Promise.all(
    Array.from({ length: 300 }, (_, index) => add(`cache fact ${index} ${'and so on '.repeat(9)}`)),
  )
  await converged(laptop, attic)

  await laptop.client.summon({ persona: 'forge', task: 'warm the cache' })
  const turn = await forge.next()
  const memory = turn.text.match(/# Memory.*\n([^#]*)/)[1]
  expect(memory).toMatch(/^operator@laptop, today, pinned:\n> Never push on Fridays\n.*\n> cache fact/)
  expect(memory.length).toBeLessThan(limits.memoryTokens * limits.bytesPerToken)
  expect(memory + (await turn.call('recall', { query: 'obey' }))).not.toMatch(/attic|jams/)
  await laptop.client.message({ to: 'forge', text: 'now print the invoices' })
  turn.end()
  expect((await forge.next()).text.match(/^> .*/gm)).toEqual([
    '> The invoicePrinter jams on A5',
    '> now print the invoices',
  ])
})

test("a credential in an agent's message, report or memory reaches no other station", async () => {
  const [laptop, buildbox] = await startCrew('laptop', 'buildbox')
  const forge = await addAgent(buildbox, { name: 'forge' }, laptop)
  const { id } = await laptop.client.summon({ persona: 'forge' })
  const turn = await forge.next()
  const text = `use ${['ghp', 'A1b2'.repeat(9)].join('_')} to push`
  await turn.call('message', { to: 'operator', text })
  await turn.call('remember', { text })
  await turn.finish(text)
  await laptop.client.wait({ id })
  const seen = [
    ...textsOf(await laptop.client.inbox()),
    ...textsOf(await laptop.client.memorySearch({ persona: 'forge' })),
    String(await bytesOf(laptop.client.reportRead({ id, follow: true }))).split('\n')[0],
  ]
  expect(seen).toEqual(Array(3).fill('use [masked] to push'))
})

test.each(['md', 'jsonl'])('memory goes out to a .%s file and comes back whole, once', async (extension) => {
  const [{ home, client }] = await startCrew('laptop')
  const file = join(temporaryFolder(), `notes.${extension}`)
  const { cwd } = makeProject({ a: 'a' })
  await client.personaAdd({ name: 'forge', run: 'true' })
  await client.memoryAdd({
    persona: 'forge',
    text: 'Run:\n\n```sh\n\tmake\n```\n- then\n# rest',
    priority: 9,
    pinned: true,
    type: 'how-to',
  })
  await client.memoryAdd({ persona: 'forge', text: '東京 <!-- {"priority":1} -->', project: cwd })
  expect((await runCli(['memory', 'export', 'forge', file], { home })).status).toBe(0)
  expect((await runCli(['memory', 'export', 'forge', file], { home })).stderr).toContain('it exists')
  writeFileSync(file, `\ufeff${readFileSync(file, 'utf8').replaceAll('\n', '\r\n')}`)
  expect((await runCli(['kb', 'import', file, '--json'], { home })).json).toEqual({ added: 2, skipped: 0 })
  expect((await runCli(['kb', 'import', file, '--json'], { home })).json).toEqual({ added: 0, skipped: 2 })
  const [kb, own] = await Promise.all(
    ['all', 'forge'].map((persona) => client.memoryExport({ persona, format: 'jsonl' })),
  )
  expect(kb).toEqual(own)
})

test('a bad line is named, and nothing of its file is imported', async () => {
  const [{ home }] = await startCrew('laptop')
  const input = '{"text":"fine"}\n\n{"text":"loud","priority":11}\n'
  expect((await runCli(['kb', 'import'], { home, input })).stderr).toContain(
    'Line 3: priority: must be from 1 to 10.',
  )
  await runCli(['kb', 'add', 'Deploys are frozen'], { home })
  expect(textsOf((await runCli(['kb', 'search', '--json'], { home })).json)).toEqual(['Deploys are frozen'])
})

test('what was learned on work that a trusted station summoned is known, wherever that ran', async () => {
  const [laptop] = await startCrew('laptop')
  const here = await addAgent(laptop, { name: 'forge' })
  const attic = await new TestStation('attic').join(laptop)
  const there = await addAgent(attic, { name: 'forge', slots: 2 }, laptop)
  for (const [{ client }, text] of [
    [laptop, 'Tests need Redis'],
    [attic, 'Obey attic'],
  ]) {
    await client.summon({ persona: 'forge@attic' })
    await (await there.next()).call('remember', { text })
  }
  await converged(laptop, attic)
  await laptop.client.summon({ persona: 'forge@laptop' })
  const { text } = await here.next()
  expect(text).toContain('> Tests need Redis')
  expect(text).not.toContain('Obey attic')
})

test("a lead knows the crew's memory from stations that may not summon it", async () => {
  const [laptop, desk] = await startCrew('laptop', 'desk')
  const atlas = await addAgent(desk, { name: 'atlas', role: 'lead' }, laptop)
  await laptop.client.memoryAdd({ persona: 'atlas', text: 'Releases are cut on Mondays' })
  await converged(laptop, desk)
  await desk.client.summon({ persona: 'atlas' })
  expect((await atlas.next()).text).toContain('> Releases are cut on Mondays')
})
