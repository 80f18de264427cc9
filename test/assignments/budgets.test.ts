import { expect, test } from 'vitest'
import { limits } from '../../src/base/limits.ts'
import { addAgent, isAlive } from '../support/scripted-agent.ts'
import { converged, startCrew } from '../support/stations.ts'
import { stateOf } from './project.ts'

test('three agents on three stations that always reply stop at the budget, with one notice, and a restart refills nothing', async () => {
  const stations = await startCrew('laptop', 'desk', 'attic')
  const [laptop, desk] = stations
  const names = ['ash', 'birch', 'cedar']
  const agents = []
  const refusals: string[] = []
  for (const [index, station] of stations.entries()) {
    const agent = await addAgent(station, { name: names[index], role: 'lead', allow: ['all'] }, ...stations)
    agent.script = async (turn) => {
      if (!turn.text.includes('> ping')) return
      const said = await turn.call('message', { to: names[(index + 1) % 3], text: 'ping' })
      if (said.startsWith('Error')) refusals.push(said)
    }
    agents.push(agent)
    const { id } = await laptop.client.summon({ persona: names[index] })
    await expect.poll(() => stateOf(laptop, id)).toBe('idle')
  }
  await converged(...stations)
  const pings = () =>
    agents.flatMap(({ turns }) => turns).filter(({ text }) => text.includes('> ping')).length
  await laptop.client.message({ to: 'ash', text: 'ping' })
  await expect.poll(() => refusals).toEqual([expect.stringContaining('no more agents are woken')])
  expect(pings()).toBe(limits.chainTurns + 1)

  await converged(...stations)
  for (const station of [laptop, desk]) await station.stop().then(() => station.start())
  await converged(...stations)
  const notices = await Promise.all(stations.map(({ client }) => client.inbox({ all: true })))
  expect(notices.flat().map(({ from }) => from)).toEqual(['station@laptop'])
  expect(pings()).toBe(limits.chainTurns + 1)
  // The same chain is still spent for an agent that takes its turn for another reason.
  agents[1].script = undefined
  await laptop.client.reset({ name: 'birch' })
  expect(await (await agents[1].next()).call('message', { to: 'cedar', text: 'ping' })).toContain(
    'no more agents',
  )
})

test('when every agent summons three more, the count holds across stations, and one command ends them all', async () => {
  const [laptop, desk] = await startCrew('laptop', 'desk')
  const agents = [
    await addAgent(laptop, { name: 'hydra', slots: 20 }, desk),
    await addAgent(desk, { name: 'hydra', slots: 20 }, laptop),
  ]
  let settled = 0
  for (const agent of agents) {
    agent.script = async (turn) => {
      if (turn.text.includes('# Briefing')) {
        await Promise.all([1, 2, 3].map(() => turn.call('summon', { persona: 'hydra', task: 'multiply' })))
        settled++
      }
      await turn.outcome.promise
    }
  }
  await laptop.client.summon({ persona: 'hydra', task: 'multiply' })
  await expect.poll(() => settled).toBe(limits.agentsAtOnce)
  const open = async () => (await laptop.client.assignments()).filter(({ ended }) => !ended)
  await expect
    .poll(async () => (await open()).map(({ state }) => state))
    .toEqual(Array(limits.agentsAtOnce).fill('running'))
  const processes = agents.flatMap((agent) => agent.processes)
  expect(processes).toHaveLength(limits.agentsAtOnce)
  await laptop.client.clear()
  expect(await open()).toEqual([])
  expect(processes.filter(({ pid }) => isAlive(pid))).toEqual([])
})

test('summonses go only so deep, and releasing the first ends those beneath it', async () => {
  const [laptop, desk] = await startCrew('laptop', 'desk')
  const agents = [
    await addAgent(laptop, { name: 'odd', slots: 4 }, desk),
    await addAgent(desk, { name: 'even', slots: 4 }, laptop),
  ]
  const { id } = await laptop.client.summon({ persona: 'odd' })
  for (let depth = 0; depth <= limits.summonDepth; depth++) {
    const said = await (await agents[depth % 2].next()).call('summon', {
      persona: depth % 2 ? 'odd' : 'even',
    })
    expect(said).toMatch(depth < limits.summonDepth ? /^Summoned/ : /3 deep at most/)
  }
  for (const agent of agents) agent.script = () => {}
  await converged(laptop, desk)
  expect((await laptop.client.release({ name: id })).map(({ state }) => state)).toEqual(
    Array(4).fill('released'),
  )
})

test('an assignment fails once it is over its tokens, or its time', async () => {
  const [laptop] = await startCrew('laptop')
  const forge = await addAgent(laptop, { name: 'forge', maxTokens: 1000 })
  const spendthrift = await laptop.client.summon({ persona: 'forge' })
  ;(await forge.next()).end({ usage: { totalTokens: 1001, inputTokens: 1, outputTokens: 1000 } })
  expect(await laptop.client.wait({ id: spendthrift.id })).toMatchObject({
    state: 'failed',
    tokens: 1001,
    reason: expect.stringContaining('1000 tokens'),
  })

  await laptop.client.personaEdit({ name: 'forge', timeoutMs: 1000 })
  const { id } = await laptop.client.summon({ persona: 'forge' })
  expect(await laptop.client.wait({ id })).toMatchObject({
    state: 'failed',
    reason: expect.stringContaining('time limit'),
  })
})

test('a persona cannot summon one that is waiting for it', async () => {
  const [laptop] = await startCrew('laptop')
  const forge = await addAgent(laptop, { name: 'forge' })
  const harbor = await addAgent(laptop, { name: 'harbor', role: 'reviewer' })
  await laptop.client.summon({ persona: 'forge' })
  await (await forge.next()).call('summon', { persona: 'harbor', task: 'review' })
  expect(await (await harbor.next()).call('summon', { persona: 'forge', task: 'fix' })).toMatch(
    /^Error: .*waiting for you/,
  )
})
