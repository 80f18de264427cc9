import { countTokens } from 'gpt-tokenizer'
import { expect, test } from 'vitest'
import { limits } from '../../src/base/limits.ts'
import { makeProject } from '../assignments/project.ts'
import { runCli } from '../support/cli.ts'
import { addAgent } from '../support/scripted-agent.ts'
import { converged, refusal, startCrew } from '../support/stations.ts'

const textsIn = async ({ client }, id) => (await client.threadShow({ id })).posts.map(({ text }) => text)

test('only a mention or a reply wakes a persona, which gets the thread, and whose answer reaches every station', async () => {
  const [laptop, box] = await startCrew('laptop', 'box')
  const forge = await addAgent(box, { name: 'forge' }, laptop)
  const { cwd } = makeProject({ 'a.txt': 'a' })
  const { client } = laptop
  await client.channelCreate({ cwd, name: '#Design', instructions: 'Argue from the code.' })
  const { id, posted } = await client.message({
    cwd,
    to: '#design',
    text: 'forge wrote `@forge` and a@forge.io',
  })
  expect(posted).toEqual({ thread: id, called: [], missed: [] })
  expect(await client.assignments({ cwd })).toEqual([])

  const asking = runCli(['thread', 'reply', id, 'Is the lock needed, @forge?', '--await-reply'], {
    home: laptop.home,
    cwd,
  })
  const first = await forge.next()
  for (const words of ['> Argue from the code.', '> forge wrote', '> Is the lock needed'])
    expect(first.text).toContain(words)
  const question = (await client.threadShow({ id })).latest.id
  await first.call('message', { to: '#design', reply: question, text: 'Which lock?' })
  first.end()
  expect((await asking).stdout).toContain('│ Which lock?')

  await client.message({
    to: '#design',
    reply: (await client.threadShow({ id })).latest.id,
    text: 'The queue.',
  })
  let second = await forge.next()
  while (!second.text.includes('> The queue.')) {
    second.end()
    second = await forge.next()
  }
  expect(second.text).toContain('> Which lock?')
  await second.finish()
  expect(await client.assignments({ cwd })).toHaveLength(1)
  expect((await client.channelList({ cwd }))[1]).toMatchObject({ name: 'design', members: ['forge'] })

  await box.stop()
  await box.start()
  await converged(laptop, box)
  expect(await textsIn(box, id)).toEqual(await textsIn(laptop, id))
  const other = makeProject({ 'b.txt': 'b' })
  expect(await client.threadList({ cwd: other.cwd })).toEqual([])
  expect(await refusal(client.message({ cwd: other.cwd, to: '#design', text: 'x' }))).toMatchObject({
    code: 'unknown-name',
  })
})

test("a command's output is its answer, and a retry summons it once", async () => {
  const [laptop] = await startCrew('laptop')
  await laptop.client.personaAdd({ name: 'echo', run: 'grep -o "six.*nine"' })
  const ask = () =>
    laptop.client.message({
      cwd: '/',
      to: '#general',
      text: '@echo @echo@laptop six by nine, @nobody',
      key: 'k',
    })
  const { id, posted } = await ask()
  expect(posted).toMatchObject({ called: ['echo@laptop'], missed: ['There is no persona "nobody".'] })
  expect(await laptop.client.awaitReply({ id })).toMatchObject({
    from: 'echo@laptop',
    to: '#general',
    text: 'six by nine',
  })
  expect((await ask()).id).toBe(id)
  expect(await laptop.client.assignments({ allProjects: true })).toHaveLength(1)
})

test('a lead pulls a persona in, waits for its answer, pauses for a person, and closes with assignments', async () => {
  const [laptop] = await startCrew('laptop')
  const { client } = laptop
  const [atlas, forge, scout] = [
    await addAgent(laptop, { name: 'atlas', role: 'lead' }),
    await addAgent(laptop, { name: 'forge' }),
    await addAgent(laptop, { name: 'scout' }),
  ]
  await client.channelCreate({ cwd: '/', name: 'design' })
  const { id } = await client.message({ cwd: '/', to: '#design', text: '@atlas settle this' })
  const lead = await atlas.next()
  const say = (turn, text, more = {}) => turn.call('message', { to: '#design', reply: id, text, ...more })

  const asking = say(lead, '@forge your view?', { awaitReply: true })
  const view = await forge.next()
  expect(await say(view, '@scout help')).toContain('scout is not in #design')
  await view.finish('Drop it.')
  expect(await asking).toContain('> Drop it.')

  await lead.call('thread', {
    action: 'pause',
    id,
    reason: 'It costs money.',
    summary: 'forge would drop it.',
  })
  expect(await say(lead, 'one more thing')).toContain('paused until a person answers')
  expect((await client.inbox()).at(-1).text).toContain('atlas has paused a thread')
  expect((await runCli(['thread', 'list', '--all-projects'], laptop)).stdout).toMatch(
    /paused.*forge would drop it.*It costs money/s,
  )
  const goAhead = await client.message({ to: '#design', reply: id, text: 'Go ahead.' })
  expect(goAhead.posted.called).toEqual(['atlas@laptop'])
  expect((await client.threadShow({ id })).state).toBe('open')

  const closing = {
    action: 'close',
    id,
    decision: 'Dropped.',
    assign: ['scout: remove it'],
    summary: 'Settled.',
  }
  expect(await lead.call('thread', closing)).toContain('Summoned scout')
  const work = await scout.next()
  for (const words of ['> remove it', '> Dropped.', '> Go ahead.']) expect(work.text).toContain(words)
  await work.finish('Removed.')
  await expect.poll(() => textsIn(laptop, id)).toContain('Removed.')
  expect(await refusal(client.message({ to: '#design', reply: id, text: 'x' }))).toMatchObject({
    code: 'thread-closed',
  })
  expect((await client.threadResume({ id })).state).toBe('open')
})

test('a lead is summoned for the summary, and is shown a long thread within a budget', async () => {
  const [laptop] = await startCrew('laptop')
  const { client } = laptop
  const { id } = await client.message({ cwd: '/', to: '#general', text: 'the opening' })
  expect((await client.threadSummary({ id })).notes).toEqual(['There is no lead to write its summary.'])
  for (let count = 0; count < 30; count++)
    await client.message({ to: '#general', reply: id, text: `post ${count} ${'word '.repeat(400)}` })
  expect((await runCli(['thread', 'list', '--all-projects'], laptop)).stdout).toMatch(
    /the opening\n.*post 29/,
  )

  const atlas = await addAgent(laptop, { name: 'atlas', role: 'lead' })
  await client.threadClose({ cwd: '/', id, decision: 'Enough.' })
  const turn = await atlas.next()
  const thread = turn.text.split('# Thread')[1]
  expect(thread).toMatch(/left out.*the opening.*post 29.*Enough/s)
  expect(thread.length).toBeLessThan(limits.threadBytes + 200)
  const { tools } = await (await turn.session.tools()).listTools()
  expect(countTokens(JSON.stringify(tools) + turn.text.split('# Briefing')[0])).toBeLessThan(3000)
  await turn.finish('Thirty posts about words.')
  await expect
    .poll(async () => (await client.threadShow({ id, limit: 1 })).summary?.text)
    .toBe('Thirty posts about words.')
})

test("a station that may not summon a persona can neither wake it nor put words in its thread's telling", async () => {
  const [laptop, box] = await startCrew('laptop', 'box')
  const forge = await addAgent(box, { name: 'forge', allow: ['box'] }, laptop)
  const { id } = await laptop.client.message({ cwd: '/', to: '#general', text: 'planted' })
  expect(await refusal(laptop.client.message({ to: '#general', reply: id, text: '@forge' }))).toMatchObject({
    code: 'not-allowed',
  })
  await converged(laptop, box)
  await box.client.message({ cwd: '/', to: '#general', reply: id, text: '@forge hello' })
  const { text } = await forge.next()
  expect(text).toContain('> @forge hello')
  expect(text).not.toContain('planted')
})

test('each thread gets its own answer, or word that there will be none', async () => {
  const [laptop] = await startCrew('laptop')
  const { client } = laptop
  const forge = await addAgent(laptop, { name: 'forge' })
  const ask = (text) => client.message({ cwd: '/', to: '#general', text })
  const one = await ask('@forge one?')
  const first = await forge.next()
  const two = await ask('@forge two?')
  await first.finish('One.')
  await (await forge.next()).finish('Two.')
  expect((await client.awaitReply({ id: one.id })).text).toBe('One.')
  expect((await client.awaitReply({ id: two.id })).text).toBe('Two.')

  await client.summon({ persona: 'forge', task: 'other work' })
  await forge.next()
  const three = await ask('@forge three?')
  await client.clear()
  expect((await client.awaitReply({ id: three.id })).text).toContain('ended without answering')
})
