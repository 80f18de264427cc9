import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { unknownName } from '../../crew/kernel/names.ts'
import { isLead, leadRole } from '../../crew/personas/leads.ts'
import { advertOf } from '../../crew/personas/personas.ts'
import { systemPrompt } from '../hosting/system-prompt.ts'
import type { Core } from '../kernel/core.ts'
import { type Caller, call } from '../kernel/operation.ts'
import type { Tool } from '../kernel/tool.ts'
import { projectAt } from '../projects/resolve.ts'
import type { ToolDeps, WithToolCalls } from './tool-list.ts'
import { toolList } from './tool-list.ts'

export * from './guest-operations.ts'

function toolsOf({ crew }: Core, { actor }: Caller) {
  const user = {
    role: advertOf(crew, actor.name, crew.self)?.role ?? '',
    isLead: isLead(crew, actor),
    isGuest: !actor.assignment,
    step: crew.assignments.get(actor.assignment)?.part?.step,
  }
  return Object.entries<Tool<ToolDeps>>(toolList).filter(([, tool]) => tool.isFor(user))
}

/**
 * The tools that an MCP server offers its caller, and a guest's system prompt. A summoned agent gets its
 * system prompt in its turns instead.
 */
export const tools = call({
  who: 'persona',
  internal: true,
  input: z.strictObject({}),
  async run(core, _input, caller) {
    return {
      instructions: caller.actor.assignment ? '' : await guestInstructions(core, caller),
      tools: toolsOf(core, caller).map(([name, tool]) => ({
        name,
        description: tool.description,
        inputSchema: tool.schema(),
      })),
    }
  },
})

async function guestInstructions(core: Core, caller: Caller): Promise<string> {
  const { crew } = core
  const project = await projectAt(core, {}, caller)
  const prompt = `You are ${crew.roster.address(caller.actor.name, crew.self)}, and your operator is the person in this window. When they ask, summon personas and pass on the results. Mail does not always wake you: use wait and inbox.`
  // A guest has no list of trusted stations, so it follows only the instructions set on its own station.
  const trusts = (one: string) => one === crew.self
  return systemPrompt(core, {
    role: leadRole,
    prompt,
    isGuest: true,
    project: project?.id,
    trusts,
  })
}

export const toolCall = call({
  who: 'persona',
  internal: true,
  input: z.strictObject({
    name: z.string(),
    arguments: z.record(z.string(), z.unknown()).default({}),
    call: z.uuid().optional(),
  }),
  async run(core: ToolDeps & WithToolCalls, input, caller) {
    const offered = new Map(toolsOf(core, caller))
    const tool = offered.get(input.name)
    if (!tool) throw unknownName('tool', input.name, offered.keys())
    const cancel = new AbortController()
    const hangUp = () => cancel.abort(caller.signal.reason)
    caller.signal.addEventListener('abort', hangUp)
    core.toolCalls.set(input.call, cancel)
    try {
      return { text: await tool.call(core, input.arguments, { ...caller, signal: cancel.signal }) }
    } finally {
      core.toolCalls.delete(input.call)
      caller.signal.removeEventListener('abort', hangUp)
    }
  },
})

/** Cancels a tool call that is waiting. Whatever the call has already done is not undone. */
export const toolCancel = call({
  who: 'persona',
  internal: true,
  input: z.strictObject({ call: z.uuid() }),
  run: (core: Core & WithToolCalls, input) =>
    core.toolCalls.get(input.call)?.abort(new CrewError('cancelled', 'The call was cancelled.')),
})
