import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { everyone, reservedNames, unknownName } from '../../crew/kernel/names.ts'
import type { Definition } from '../../host/definitions.ts'
import type { Core } from '../kernel/core.ts'
import type { WithDefinitions } from '../kernel/definitions.ts'
import type { WithGuests } from '../kernel/guests.ts'
import type { Caller } from '../kernel/operation.ts'
import type { WithRuns } from '../kernel/runs.ts'
import { describeDefinition } from './describe.ts'
import type { PersonaFields } from './fields.ts'
import { accessFor, withFields } from './fields.ts'
import { advertise } from './publish.ts'
import { runtimeFrom } from './runtime.ts'

/** The dependencies of any change to this station's personas. */
export type PersonaDeps = Core & WithDefinitions & WithGuests & WithRuns

export function definitionOf({ definitions }: Core & WithDefinitions, persona: string): Definition {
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

/**
 * Saves and publishes a definition. One change runs at a time, so that none builds on a definition being
 * replaced.
 */
export function changeDefinition(core: PersonaDeps, change: () => Definition | Promise<Definition>) {
  return core.locks.run('personas', async () => {
    const definition = await change()
    await core.definitions.save(definition)
    await advertise(core)
    core.runs.reschedule()
    return describeDefinition(core, definition)
  })
}

export const addPersona = (core: PersonaDeps, fields: PersonaFields, caller: Caller) =>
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
  })

export const editPersona = (core: PersonaDeps, fields: PersonaFields, caller: Caller) =>
  changeDefinition(core, () => withFields(core, definitionOf(core, fields.name), fields, caller))

export const removePersona = (core: Core & WithDefinitions & WithGuests, name: string) =>
  core.locks.run('personas', async () => {
    await core.definitions.remove(definitionOf(core, name).name)
    await advertise(core)
    return { name }
  })
