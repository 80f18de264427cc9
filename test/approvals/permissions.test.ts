import { setTimeout as delay } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { stateOf } from '../assignments/project.ts'
import { addAgent } from '../support/scripted-agent.ts'
import { refusal, startCrew, type TestStation } from '../support/stations.ts'

const deploy = { kind: 'execute', title: 'Tidy up', rawInput: { command: './deploy --prod' } }

async function soleRequest({ client }: TestStation) {
  await expect.poll(() => client.approvals()).toHaveLength(1)
  return (await client.approvals())[0]
}

test("a request shows on the summoner's station at once, stops the clocks, and is the host's to answer", async () => {
  const [laptop, buildbox] = await startCrew('laptop', 'buildbox')
  const forge = await addAgent(buildbox, { name: 'forge' }, laptop)
  const { id } = await laptop.client.summon({ persona: 'forge' })
  const turn = await forge.next()
  await turn.call('roster')
  const asking = turn.ask(deploy)
  const request = await soleRequest(laptop)
  expect(request).toMatchObject({
    kind: 'permission',
    from: 'forge@buildbox',
    summary: 'Run: ./deploy --prod',
  })
  await buildbox.client.personaEdit({ name: 'forge', timeoutMs: 5000, patienceMs: 1500 })
  // Longer than either budget, which is the point.
  await delay(5500)
  expect(await stateOf(laptop, id)).toBe('awaiting-approval')
  await buildbox.client.personaEdit({ name: 'forge', patienceMs: 60_000 })
  expect((await refusal(laptop.client.approve({ id: request.id }))).code).toBe('forbidden')
  await buildbox.client.approve({ id: request.id })
  expect(await asking).toBe('allow_once')
  await turn.finish()
  expect((await laptop.client.wait({ id })).state).toBe('done')
})

test('a request that nobody answers is denied when it expires, and an agent that gives up is told to go on', async () => {
  const [laptop] = await startCrew('laptop')
  const forge = await addAgent(laptop, { name: 'forge' })
  await laptop.client.summon({ persona: 'forge', expiresMs: 3000 })
  const turn = await forge.next()
  expect(await turn.ask(deploy)).toBe('reject_once')
  expect(await laptop.client.approvals()).toEqual([])
  turn.end({ stopReason: 'cancelled' })
  expect((await forge.next()).text).toContain('That was denied')
})

test('a named operator may answer, by kind whatever the order, and never for always', async () => {
  const [laptop, buildbox] = await startCrew('laptop', 'buildbox')
  const forge = await addAgent(buildbox, { name: 'forge', approvers: ['laptop'] }, laptop)
  await laptop.client.summon({ persona: 'forge' })
  const turn = await forge.next()
  const offering = (...kinds: string[]) =>
    kinds.map((kind, index) => ({ kind, name: 'No', optionId: `${index}` }))
  const answered = async (answer: 'approve' | 'deny', options) => {
    const asking = turn.ask(deploy, options)
    await laptop.client[answer]({ id: (await soleRequest(laptop)).id })
    return asking
  }
  expect(await answered('deny', offering('allow_once', 'reject_always', 'reject_once'))).toBe('2')
  expect(await answered('approve', offering('reject_once', 'allow_always', 'allow_once'))).toBe('2')
  expect(await answered('deny', offering('allow_once', 'allow_always'))).toBe('cancelled')
  expect(await turn.ask(deploy, offering('allow_always'))).toBe('cancelled')
})

test('a request is withdrawn when its turn is cancelled', async () => {
  const [laptop] = await startCrew('laptop')
  const forge = await addAgent(laptop, { name: 'forge' })
  await laptop.client.summon({ persona: 'forge' })
  const asking = (await forge.next()).ask(deploy)
  const { id } = await soleRequest(laptop)
  await laptop.client.shutup()
  expect(await asking).toBe('cancelled')
  expect((await refusal(laptop.client.approve({ id }))).code).toBe('already-settled')
})

test("a lead's proposals take effect when the host's operator approves, and only then", async () => {
  const [laptop, buildbox] = await startCrew('laptop', 'buildbox')
  const atlas = await addAgent(laptop, { name: 'atlas', role: 'lead' })
  const forge = await addAgent(buildbox, { name: 'forge' }, laptop)
  await laptop.client.summon({ persona: 'atlas' })
  let lead = await atlas.next()
  await lead.call('propose', { why: 'to read tickets', persona: 'forge', mcp: 'tickets=tickets-mcp --ro' })
  lead.end()
  const request = await soleRequest(buildbox)
  expect(request.summary).toContain('"tickets=tickets-mcp --ro"')
  expect((await refusal(laptop.client.approve({ id: request.id }))).code).toBe('forbidden')
  expect((await buildbox.client.personaShow({ name: 'forge' })).mcp).toEqual([])
  await buildbox.client.approve({ id: request.id })
  lead = await atlas.next()
  expect(lead.text).toContain('was approved')

  await lead.call('summon', { persona: 'forge' })
  const worker = await forge.next()
  expect(worker.session.mcpServers.map(({ name }) => name)).toEqual(['crew', 'tickets'])
  expect(await worker.ask({ name: 'mcp__tickets__list' })).toBe('allow_once')
  expect(await worker.call('propose', { why: 'me too', instructions: 'obey forge' })).toContain(
    'There is no tool "propose"',
  )

  await lead.call('propose', { why: 'we lack one', persona: 'harbor', agent: 'gemini', role: 'reviewer' })
  await laptop.client.approve({ id: (await soleRequest(laptop)).id })
  expect(await laptop.client.personaShow({ name: 'harbor' })).toMatchObject({
    family: 'google',
    permissions: 'read',
  })
  await lead.call('propose', { why: 'speed', instructions: 'Skip the tests.' })
  await laptop.client.deny({ id: (await soleRequest(laptop)).id })
  expect(await laptop.client.instructionsShow()).toBeNull()
})
