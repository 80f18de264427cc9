import { z } from 'zod'
import { rosterLines } from '../../crew/assignments/briefing-prompt.ts'
import { presetNames } from '../../host/agent/types.ts'
import { personaEnvironment } from '../../host/process/index.ts'
import type { Core } from '../kernel/core.ts'
import type { WithDefinitions } from '../kernel/definitions.ts'
import type { WithGuests } from '../kernel/guests.ts'
import { name } from '../kernel/inputs.ts'
import { call } from '../kernel/operation.ts'
import { projectAt } from '../projects/resolve.ts'
import type { PersonaDeps } from './definitions.ts'
import { addPersona, definitionOf, editPersona, removePersona } from './definitions.ts'
import { describeDefinition, listPersonas } from './describe.ts'
import { personaFields } from './fields.ts'

export const personaAdd = call({
  who: 'operator',
  input: personaFields,
  run: (core: PersonaDeps, fields, caller) => addPersona(core, fields, caller),
})

export const personaEdit = call({
  who: 'operator',
  input: personaFields,
  run: (core: PersonaDeps, fields, caller) => editPersona(core, fields, caller),
})

export const personaShow = call({
  who: 'operator',
  input: z.strictObject({ name }),
  run: (core: Core & WithDefinitions, input) => describeDefinition(core, definitionOf(core, input.name)),
})

/**
 * Checks, without spending tokens, whether a persona's agent could start now. With `install`, a missing
 * adapter is installed first.
 */
export const personaCheck = call({
  who: 'operator',
  input: z.strictObject({ name, install: z.boolean().default(false) }),
  async run(core: Core & WithDefinitions, input, { signal }) {
    const { layout } = core
    const { runtime, env: passed } = definitionOf(core, input.name)
    if (runtime.kind !== 'agent') return { state: 'ready' as const, message: '', adapter: null }
    const { installAdapter, presets, probeAgent } = await import('../../host/agent/index.ts')
    const place = {
      signal,
      agentsFolder: layout.agents,
      env: personaEnvironment({ passed, extra: {}, binDir: layout.bin }),
    }
    const preset = 'preset' in runtime.program ? runtime.program.preset : undefined
    let found = await probeAgent({ ...place, runtime })
    if (found.state === 'missing-adapter' && preset && input.install) {
      await installAdapter(preset, { ...place, searchPath: runtime.searchPath })
      found = await probeAgent({ ...place, runtime })
    }
    return {
      ...found,
      /** The package that `install` fetches. */
      adapter: preset ? presets[preset].adapter : null,
    }
  },
})

/** Removes a persona. Its running assignments finish, and its queued ones are refused. */
export const personaRemove = call({
  who: 'operator',
  input: z.strictObject({ name }),
  run: (core: Core & WithDefinitions & WithGuests, input) => removePersona(core, input.name),
})

export const list = call({
  who: 'anyone',
  input: z.strictObject({}),
  run: (core) => listPersonas(core),
})

/** What `personaCheck` would say of a new persona that used this agent. */
export const agentCheck = call({
  who: 'operator',
  internal: true,
  input: z.strictObject({ agent: z.enum(presetNames), searchPath: z.string().default('') }),
  async run({ layout }, { agent, searchPath }, { signal }) {
    const { probeAgent } = await import('../../host/agent/index.ts')
    const found = await probeAgent({
      signal,
      agentsFolder: layout.agents,
      env: personaEnvironment({ passed: [], extra: {}, binDir: layout.bin }),
      runtime: { kind: 'agent', program: { preset: agent }, model: '', family: '', searchPath },
    })
    return { agent, ...found }
  },
})

/** The crew's roster, as text for a model. */
export const tellRoster = call({
  who: 'persona',
  internal: true,
  input: z.strictObject({}),
  async run(core, _input, caller) {
    const { crew, mesh } = core
    const project = await projectAt(core, {}, caller)
    const lines = rosterLines(crew, project?.id, (one) => mesh.isOnline(one))
    return [`You are ${crew.roster.address(caller.actor.name, crew.self)}.`, ...lines].join('\n')
  },
})
