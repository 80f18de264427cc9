import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { RequestError } from '@agentclientprotocol/sdk/unstable'
import { expect, test } from 'vitest'
import { makeProject, stateOf } from '../assignments/project.ts'
import { runCli } from '../support/cli.ts'
import { addAgent, isAlive, ScriptedAgent } from '../support/scripted-agent.ts'
import { bytesOf, converged, startCrew, temporaryFolder } from '../support/stations.ts'

test('an agent that goes silent and ignores a cancel is stalled, then ended, and what it said and changed is kept', async () => {
  const [laptop] = await startCrew('laptop')
  const forge = await addAgent(laptop, { name: 'forge', patienceMs: 1000, quirks: { ignoresCancel: true } })
  const { id } = await laptop.client.summon({ persona: 'forge', cwd: makeProject({ a: 'a' }).cwd })
  const states = new Set()
  const following = (async () => {
    for await (const { state } of laptop.client.followAssignment({ id })) states.add(state)
  })()
  const turn = await forge.next()
  turn.write('half', 'done')
  await turn.say('so far so good')
  await following
  expect([...states].slice(-2)).toEqual(['stalled', 'failed'])
  expect([turn.wasCancelled, isAlive(forge.processes[0].pid)]).toEqual([true, false])
  expect(await laptop.client.wait({ id })).toMatchObject({
    changed: true,
    reason: expect.stringContaining('silent'),
  })
  expect(String(await bytesOf(laptop.client.reportRead({ id })))).toBe('so far so good\n')
})

test('a turn that ends with nothing completes nothing: one reminder, then stalled', async () => {
  const [laptop] = await startCrew('laptop')
  const forge = await addAgent(laptop, { name: 'forge' })
  forge.script = () => {}
  const { id } = await laptop.client.summon({ persona: 'forge' })
  await expect.poll(() => stateOf(laptop, id)).toBe('stalled')
  expect(forge.turns.map(({ text }) => text.includes('You have not called finish'))).toEqual([false, true])
})

test.each([
  ['needs-login', 1, (turn) => turn.outcome.reject(RequestError.authRequired())],
  [
    'out-of-quota',
    1,
    (turn) => turn.outcome.reject(RequestError.internalError({}, 'You have hit your usage limit')),
  ],
  ['crashed', 2, (turn) => turn.crash()],
])(
  '%s is named to the summoner, starts %d processes, and keeps the mail for resume',
  async (state, starts, misbehave) => {
    const [laptop, buildbox] = await startCrew('laptop', 'buildbox')
    const forge = await addAgent(buildbox, { name: 'forge' }, laptop)
    const { id } = await laptop.client.summon({ persona: 'forge' })
    for (let start = 0; start < starts; start++) misbehave(await forge.next())
    await expect.poll(() => stateOf(laptop, id)).toBe(state)
    const { reason } = await laptop.client.wait({ id, timeoutMs: 1 })
    expect(reason).toMatch(
      state === 'crashed' ? /status 9.*lost my mind.*crewmesh resume/s : /^On buildbox: .*crewmesh resume/s,
    )
    await laptop.client.message({ to: 'forge', text: 'still there?', wait: true })
    await converged(laptop, buildbox)
    expect(forge.processes).toHaveLength(starts)
    await laptop.client.resume({ name: 'forge' })
    expect((await forge.next()).text).toMatch(/# Briefing.*> still there\?/s)
  },
)

test('a missing login is named when the persona is added, and checked again on request', async () => {
  const [{ home }] = await startCrew('laptop')
  const agent = new ScriptedAgent({ refusal: RequestError.authRequired() })
  const added = await runCli(['persona', 'add', 'forge', '--acp', agent.command], { home })
  expect(added.stdout).toMatch(/cannot work yet \(needs-login\).*not logged in/s)
  agent.quirks.refusal = undefined
  expect(await runCli(['persona', 'check', 'forge'], { home })).toMatchObject({
    status: 0,
    stdout: 'forge is ready.\n',
  })
  expect(agent.turns).toEqual([])
})

test('a missing adapter is named when added and when summoned, and once installed is found under a bare PATH', async () => {
  const [laptop] = await startCrew('laptop')
  const agent = new ScriptedAgent()
  const bin = temporaryFolder()
  const install = `mkdir -p node_modules/.bin && cp '${bin}/adapter' node_modules/.bin/opencode`
  for (const [name, script] of Object.entries({ npm: install, adapter: agent.command }))
    writeFileSync(join(bin, name), `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n`, { mode: 0o755 })
  await laptop.client.personaAdd({
    name: 'forge',
    agent: 'opencode',
    searchPath: bin,
    env: ['PATH=/nowhere'],
  })
  expect(await laptop.client.personaCheck({ name: 'forge' })).toMatchObject({
    state: 'missing-adapter',
    adapter: expect.stringMatching(/^opencode-ai@/),
  })
  const { id } = await laptop.client.summon({ persona: 'forge' })
  expect(await laptop.client.wait({ id })).toMatchObject({
    state: 'failed',
    reason: expect.stringContaining('npm install -g opencode-ai'),
  })

  // It starts, but lacks the mode in which it would ask, so it is not used.
  const installed = await laptop.client.personaCheck({ name: 'forge', install: true })
  expect(installed).toMatchObject({ state: 'crashed', message: expect.stringContaining('session/set_mode') })
  expect(agent.processes).toHaveLength(1)
})

test('an agent that crashes on every second turn is not restarted for ever', async () => {
  const [laptop] = await startCrew('laptop')
  const forge = await addAgent(laptop, { name: 'forge' })
  forge.script = (turn) => forge.turns.length % 2 === 0 && turn.crash()
  const { id } = await laptop.client.summon({ persona: 'forge' })
  await expect.poll(() => stateOf(laptop, id)).toBe('crashed')
  expect(forge.processes).toHaveLength(4)
})
