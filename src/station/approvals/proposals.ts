import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { Proposal } from '../../crew/approvals/proposals.ts'
import { advertOf } from '../../crew/assignments/access.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { maskCredentials } from '../../crew/kernel/masking.ts'
import { ambiguousName, leadRole } from '../../crew/kernel/names.ts'
import { inline } from '../../crew/kernel/quoting.ts'
import { personasNamed } from '../../crew/personas/choose-host.ts'
import { roleNamed } from '../../crew/personas/roles.ts'
import { presetNames } from '../../host/agent/types.ts'
import { name } from '../kernel/inputs.ts'
import { type Caller, call } from '../kernel/operation.ts'
import { serverEntry } from '../personas/fields.ts'
import { definitionOf, personaAdd, personaEdit } from '../personas/operations.ts'
import { projectAt } from '../projects/resolve.ts'
import type { Station } from '../server/start-services.ts'

/** Short enough for the person who decides to read all of it. */
const words = z.string().trim().min(1).max(limits.requestSummaryLength).transform(maskCredentials)

const change = z
  .strictObject({
    why: words,
    persona: name.optional(),
    /** Makes it a new persona. */
    agent: z.enum(presetNames).optional(),
    role: name.optional(),
    prompt: words.optional(),
    /** An MCP server to add, as NAME=COMMAND. */
    mcp: words.pipe(serverEntry).optional(),
    /** A command to allow without asking. */
    command: words.optional(),
    /** To replace the project's. */
    instructions: words.optional(),
    /** Whose operator decides. Default: the persona's host, or this station. */
    station: z.string().optional(),
  })
  .refine(({ persona, agent, role, prompt, mcp, command, instructions }) => {
    const changesPersona = Boolean(agent || role || prompt || mcp || command)
    return persona ? changesPersona && !instructions : instructions && !changesPersona
  }, 'Give either a persona and what to change about it, or instructions')

/** Takes effect when the operator of the station that it would change approves. */
export const propose = call({
  who: 'persona',
  input: change,
  async run(core, { station: where, ...wanted }, caller) {
    const { crew, log } = core
    if (advertOf(crew, caller.actor.name, crew.self)?.role !== leadRole)
      throw new CrewError('forbidden', 'Only a lead may propose a change.')
    let host = where === undefined ? crew.self : crew.roster.named(where).id
    if (wanted.persona && !wanted.agent) {
      const hosts = personasNamed(crew, where ? `${wanted.persona}@${where}` : wanted.persona)
      if (hosts.length > 1)
        throw ambiguousName(
          wanted.persona,
          hosts.map((one) => crew.roster.address(one.name, one.station)),
        )
      host = hosts[0]?.station ?? host
    }
    const project = await projectAt(core, {}, caller)
    const { id } = await log.append(
      kinds.proposal.draft({ host, project }, JSON.stringify(wanted), caller.actor),
    )
    return { id, station: crew.roster.nameOf(host) }
  },
})

function changeIn({ entry }: Proposal): z.output<typeof change> | undefined {
  try {
    return change.parse(JSON.parse(entry.text))
  } catch {
    return undefined
  }
}

/** Made from what would be carried out, never from the proposer's account of it. */
export function describeProposal({ crew }: Station, proposal: Proposal): string {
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

export async function carryOut(core: Station, proposal: Proposal, caller: Caller): Promise<unknown> {
  const wanted = changeIn(proposal)
  if (!wanted) throw new CrewError('bad-proposal', 'This station cannot read that proposal. Deny it.')
  const { persona: name, agent, role, prompt, mcp, command, instructions } = wanted
  if (!name)
    return core.log.append(kinds.instructions.draft({ project: proposal.facts.project }, instructions))

  const { servers = [], commands = [] } = agent ? {} : definitionOf(core, name)
  const fields = {
    name,
    agent,
    role,
    prompt,
    mcp: mcp ? [...servers.map((server) => `${server.name}=${server.command}`), mcp] : undefined,
    commands: command ? [...commands, command] : undefined,
  }
  return (agent ? personaAdd : personaEdit).run(core, fields, caller)
}
