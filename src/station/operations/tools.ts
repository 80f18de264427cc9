import { z } from 'zod'
import { advertOf } from '../../crew/access.ts'
import { leadRole, unknownName } from '../../crew/names.ts'
import { standingInstructions } from '../agent/standing.ts'
import type { Station } from '../station.ts'
import { crewTools } from '../tools/crew-tools.ts'
import { type Caller, call } from './operation.ts'
import { projectAt } from './projects.ts'

function toolsOf({ crew }: Station, { actor }: Caller) {
  const holder = { role: advertOf(crew, actor.name, crew.self)?.role ?? '', isGuest: !actor.assignment }
  return Object.entries(crewTools).filter(([, tool]) => tool.isFor(holder))
}

/** What an MCP server offers its caller. An agent that was summoned has its instructions in its prompts. */
export const tools = call({
  who: 'persona',
  input: z.strictObject({}),
  async run(station, _input, caller) {
    return {
      instructions: caller.actor.assignment ? '' : await guestInstructions(station, caller),
      tools: toolsOf(station, caller).map(([name, tool]) => ({
        name,
        description: tool.description,
        inputSchema: tool.schema(),
      })),
    }
  },
})

async function guestInstructions(station: Station, caller: Caller): Promise<string> {
  const { crew } = station
  const project = await projectAt(station, {}, caller)
  const prompt = `You are ${crew.roster.address(caller.actor.name, crew.self)}, and your operator is the person in this window. When they ask, summon personas and pass on the results. Mail does not always wake you: use wait and inbox.`
  // No list says whom a window trusts, so it takes directions only from its own station.
  const trusts = (one: string) => one === crew.self
  return standingInstructions(station, {
    role: leadRole,
    prompt,
    isGuest: true,
    project: project?.id,
    trusts,
  })
}

export const toolCall = call({
  who: 'persona',
  input: z.strictObject({ name: z.string(), arguments: z.record(z.string(), z.unknown()).default({}) }),
  async run(station, input, caller) {
    const offered = new Map(toolsOf(station, caller))
    const tool = offered.get(input.name)
    if (!tool) throw unknownName('tool', input.name, offered.keys())
    return { text: await tool.call(station, input.arguments, caller) }
  },
})
