import { hasLeadRole } from '../../crew/personas/leads.ts'
import { roleNamed } from '../../crew/personas/roles.ts'
import type { Permissions, Policy } from '../../host/agent/types.ts'
import type { Definition } from '../../host/definitions.ts'

export const policyOf = ({ permissions, role, commands, servers }: Definition): Policy => ({
  level: permissions ?? (roleNamed(role).edits ? 'edit' : 'read'),
  commands,
  servers,
})

const allowances: Record<Permissions, string> = {
  read: 'You may read your folder, and cannot edit it. Other commands wait for a person.',
  edit: 'You may read and edit your folder. Other commands wait for a person.',
  ask: 'You may read your folder. Edits and commands wait for a person.',
  all: 'You may do whatever the task needs.',
}

/** Tells an agent its permissions and limits, so that it need not discover them by making requests. */
export function describeLimits(definition: Definition): string {
  const { level, commands } = policyOf(definition)
  const free = level !== 'all' && commands.length > 0 ? ` These need no asking: ${commands.join('; ')}.` : ''
  const minutes = Math.ceil(definition.timeoutMs / 60_000)
  return `${allowances[level]}${free} You have ${minutes} min of work and ${definition.maxTokens} tokens.`
}

/** Whether a persona may run in its operator's own checkout. Only a lead that cannot write may do so. */
export const readsInPlace = (definition: Definition | undefined): boolean =>
  definition?.runtime.kind === 'agent' && hasLeadRole(definition) && policyOf(definition).level === 'read'
