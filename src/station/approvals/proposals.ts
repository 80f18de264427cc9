import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { Proposal } from '../../crew/approvals/proposals.ts'
import { kinds, theOperator } from '../../crew/kernel/kinds.ts'
import { inline } from '../../crew/kernel/quoting.ts'
import { roleNamed } from '../../crew/personas/roles.ts'
import { presetNames } from '../../host/agent/types.ts'
import type { Core } from '../kernel/core.ts'
import { name } from '../kernel/inputs.ts'
import type { Caller } from '../kernel/operation.ts'
import { write } from '../kernel/write.ts'
import type { PersonaDeps } from '../personas/definitions.ts'
import { addPersona, definitionOf, editPersona } from '../personas/definitions.ts'
import { serverEntry } from '../personas/fields.ts'

/** A proposal's text is kept short enough for the person who decides to read all of it. */
const words = z.string().trim().min(1).max(limits.requestSummaryLength)

export const proposalInput = z
  .strictObject({
    why: words,
    persona: name.optional(),
    /** The agent of a new persona. Without it, the proposal edits an existing persona. */
    agent: z.enum(presetNames).optional(),
    role: name.optional(),
    prompt: words.optional(),
    /** An MCP server to add, as NAME=COMMAND. */
    mcp: words.pipe(serverEntry).optional(),
    /** A command to allow without asking. */
    command: words.optional(),
    /** Text to replace the project's instructions. */
    instructions: words.optional(),
    /** The station whose operator decides. Default: the persona's host, or this station. */
    station: z.string().optional(),
  })
  .refine(({ persona, agent, role, prompt, mcp, command, instructions }) => {
    const changesPersona = Boolean(agent || role || prompt || mcp || command)
    return persona ? changesPersona && !instructions : instructions && !changesPersona
  }, 'Give either a persona and what to change about it, or instructions')

function changeIn({ entry }: Proposal): z.output<typeof proposalInput> | undefined {
  try {
    return proposalInput.parse(JSON.parse(entry.text))
  } catch {
    return undefined
  }
}

/**
 * Describes a proposal from the fields that would be applied, so that the proposer cannot misstate its
 * effect.
 */
export function describeProposal({ crew }: Core, proposal: Proposal): string {
  const wanted = changeIn(proposal)
  if (!wanted) return 'A proposal that this station cannot read.'
  const { why, persona = '', agent, role, prompt, mcp, command, instructions } = wanted
  const address = crew.roster.address(persona, proposal.facts.host)
  const project = proposal.facts.project ? inline(proposal.facts.project.name) : 'every project'
  const effects = [
    instructions && `Replace the instructions for ${project} with ${inline(instructions)}`,
    persona && (agent ? `Add ${address}, run by ${agent}` : `Change ${address}`),
    role && `role ${role}, whose default permissions are ${roleNamed(role).edits ? 'edit' : 'read'}`,
    prompt && `prompt ${inline(prompt)}`,
    mcp && `start and use, without asking, the MCP server ${inline(mcp)}`,
    command && `run, without asking, ${inline(command)}`,
  ]
  return `${effects.filter(Boolean).join('; ')}. Its reason: ${inline(why)}`
}

export async function carryOut(core: PersonaDeps, proposal: Proposal, caller: Caller): Promise<unknown> {
  const wanted = changeIn(proposal)
  if (!wanted) throw new CrewError('bad-proposal', 'This station cannot read that proposal. Deny it.')
  const { persona: name, agent, role, prompt, mcp, command, instructions } = wanted
  if (!name)
    return write(
      core.log,
      theOperator,
      kinds.instructions,
      { project: proposal.facts.project },
      { text: instructions },
    )

  const { servers = [], commands = [] } = agent ? {} : definitionOf(core, name)
  const fields = {
    name,
    agent,
    role,
    prompt,
    mcp: mcp ? [...servers.map((server) => `${server.name}=${server.command}`), mcp] : undefined,
    commands: command ? [...commands, command] : undefined,
  }
  return agent ? addPersona(core, fields, caller) : editPersona(core, fields, caller)
}
