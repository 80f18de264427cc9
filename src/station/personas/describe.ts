import { describeOwnership } from '../../crew/personas/ownership.ts'
import { allows } from '../../crew/personas/personas.ts'
import type { Definition } from '../../host/definitions.ts'
import type { Core } from '../kernel/core.ts'
import { policyOf } from './policy.ts'

export function describeDefinition({ crew }: Core, definition: Definition) {
  const { name, role, runtime, prompt, slots, setup, timeoutMs, asks, commands, maxTokens, patienceMs } =
    definition
  const agent = runtime.kind === 'agent' ? runtime : undefined
  return {
    name,
    station: crew.roster.nameOf(crew.self),
    role,
    owns: describeOwnership(definition),
    run: runtime.kind === 'command' ? runtime.command : null,
    agent: agent && 'preset' in agent.program ? agent.program.preset : null,
    acp: agent && 'command' in agent.program ? agent.program.command : null,
    model: agent?.model || null,
    family: runtime.family || null,
    prompt,
    allow: definition.allowed.map((id) => crew.roster.nameOf(id)),
    /** Whether a summons from a station outside `allow` is put to the operator, rather than refused. */
    asks,
    permissions: agent ? policyOf(definition).level : (definition.permissions ?? null),
    commands,
    mcp: definition.servers.map((server) => `${server.name}=${server.command}`),
    approvers: definition.approvers.map((id) => crew.roster.nameOf(id)),
    maxTokens,
    patienceMs,
    slots,
    setup,
    wrapper: definition.wrapper ?? null,
    /** Names only: the values may be secrets. */
    env: definition.env.map((entry) => entry.replace(/=.*/s, '')),
    copy: definition.copies.map(({ from, to }) => `${from}=${to}`),
    timeoutMs,
    project: definition.project?.name ?? null,
  }
}

/** Every persona in the crew, as its host advertises it. */
export function listPersonas({ crew, mesh }: Core) {
  const rows = crew.personas.all.map((persona) => {
    const { name, role, slots, runtime } = persona
    const load = crew.assignments.openFor(name, persona.station).length
    const activity = load > 0 ? ('busy' as const) : ('idle' as const)
    return {
      name,
      station: crew.roster.nameOf(persona.station),
      role,
      owns: describeOwnership(persona),
      state: mesh.isOnline(persona.station) ? activity : ('offline' as const),
      /** Assignments running or queued. */
      load,
      slots,
      runtime,
      family: persona.family || null,
      project: persona.project?.name ?? null,
      /** Whether this station may summon it without asking. */
      allowed: allows(persona, crew.self),
    }
  })
  return rows.sort((a, b) => a.name.localeCompare(b.name) || a.station.localeCompare(b.station))
}
