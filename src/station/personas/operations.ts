import pLimit from 'p-limit'
import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { everyone, reservedNames, unknownName } from '../../crew/kernel/names.ts'
import { describeOwnership } from '../../crew/personas/ownership.ts'
import { allows } from '../../crew/personas/personas.ts'
import type { Definition } from '../../host/definitions.ts'
import { personaEnvironment } from '../../host/process/index.ts'
import { policyOf } from '../hosting/policy.ts'
import { name } from '../kernel/inputs.ts'
import { call } from '../kernel/operation.ts'
import type { Station } from '../server/start-services.ts'
import { accessFor, personaFields, withFields } from './fields.ts'
import { advertise } from './publish.ts'
import { runtimeFrom } from './runtime.ts'

/** One change at a time, so that none is built on a definition that another is replacing. */
const inTurn = pLimit(1)

export function changeDefinition(core: Station, change: () => Definition | Promise<Definition>) {
  return inTurn(async () => {
    const definition = await change()
    await core.definitions.save(definition)
    await advertise(core)
    core.scheduler.consider()
    return describe(core, definition)
  })
}

export function definitionOf({ definitions }: Station, persona: string): Definition {
  const definition = definitions.get(persona)
  if (definition) return definition
  const names = definitions.all.map((known) => known.name)
  throw unknownName(
    'persona on this station named',
    persona,
    names,
    'A persona is changed on the station that hosts it.',
  )
}

function describe({ crew }: Station, definition: Definition) {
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
    /** Whether a summons from any other station asks the operator. */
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

export const personaAdd = call({
  who: 'operator',
  input: personaFields,
  run: (core, fields, caller) =>
    changeDefinition(core, () => {
      if (reservedNames.includes(fields.name))
        throw new CrewError('usage', `"${fields.name}" is a reserved name.`)
      if (core.definitions.get(fields.name)) {
        throw new CrewError(
          'name-taken',
          `This station already has ${fields.name}. Change it with \`crewmesh persona edit\`.`,
        )
      }
      if (core.guests.has(fields.name))
        throw new CrewError(
          'name-taken',
          `An open window is using the name ${fields.name}. Close it, or choose another.`,
        )
      const defaults: Definition = {
        name: fields.name,
        role: 'worker',
        runtime: runtimeFrom(undefined, fields),
        owns: [],
        prompt: '',
        ...accessFor(core, [everyone]),
        firstMembers: core.crew.roster.members.map(({ id }) => id),
        commands: [],
        servers: [],
        approvers: [],
        maxTokens: limits.assignmentTokens,
        patienceMs: limits.patienceMs,
        slots: 1,
        setup: '',
        env: [],
        copies: [],
        timeoutMs: limits.assignmentMs,
      }
      return withFields(core, defaults, fields, caller)
    }),
})

export const personaEdit = call({
  who: 'operator',
  input: personaFields,
  run: (core, fields, caller) =>
    changeDefinition(core, () => withFields(core, definitionOf(core, fields.name), fields, caller)),
})

export const personaShow = call({
  who: 'operator',
  input: z.strictObject({ name }),
  run: (core, input) => describe(core, definitionOf(core, input.name)),
})

/** Whether an agent could be summoned now, at no cost in tokens. With `install`, a missing adapter is installed first. */
export const personaCheck = call({
  who: 'operator',
  input: z.strictObject({ name, install: z.boolean().default(false) }),
  async run(core, input, { signal }) {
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

/** What is running finishes; what is queued is refused. */
export const personaRemove = call({
  who: 'operator',
  input: z.strictObject({ name }),
  run: (core, input) =>
    inTurn(async () => {
      await core.definitions.remove(definitionOf(core, input.name).name)
      await advertise(core)
      return { name: input.name }
    }),
})

export const list = call({
  who: 'anyone',
  input: z.strictObject({}),
  run({ crew, mesh }) {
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
  },
})
