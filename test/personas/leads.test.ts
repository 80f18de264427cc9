import { expect, test } from 'vitest'
import { runCli } from '../support/cli.ts'
import { addAgent } from '../support/scripted-agent.ts'
import { startCrew } from '../support/stations.ts'
import { workOn } from '../workflow/crew.ts'

test.each([
  ['lead', 'lead', true],
  ['lead', 'engineer', false],
  ['engineer', 'lead', false],
])(
  "an agent that started as %s and is now %s has all of a lead's rights or none",
  async (role, later, leads) => {
    const [laptop] = await startCrew('laptop')
    const { cwd } = await workOn(laptop, { 'a.txt': 'a' }, [
      laptop,
      { name: 'forge', role: 'engineer', run: 'true' },
    ])
    // With the role's own permissions, the edit would also restart the agent.
    const atlas = await addAgent(laptop, { name: 'atlas', role, permissions: 'read' })
    const thread = await laptop.client.message({ to: '#general', text: 'Which way?', cwd })
    await laptop.client.summon({ persona: 'atlas', cwd })
    const turn = await atlas.next()
    await laptop.client.personaEdit({ name: 'atlas', role: later })

    const { CREWMESH_TOKEN, CREWMESH_SOCKET } = atlas.processes[0].env
    const env = { CREWMESH_TOKEN, CREWMESH_SOCKET }
    const isAllowed = async (...args: string[]) =>
      !(await runCli(args, { cwd, env })).stderr.includes('Only a person or a lead')
    const tools = (await (await turn.session.tools()).listTools()).tools.map(({ name }) => name)
    expect([
      await isAllowed('task', 'new', 'Mend it'),
      await isAllowed('thread', 'pause', thread.id),
      ...['task', 'plan', 'thread', 'propose'].map((name) => tools.includes(name)),
    ]).toEqual(Array(6).fill(leads))
  },
)
