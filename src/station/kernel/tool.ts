import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import type { Core } from './core.ts'
import { authorise, type Call, type Caller } from './operation.ts'

/** Who is offered a tool. A guest counts as a lead, and has no assignment to finish. */
export interface ToolUser {
  role: string
  isLead: boolean
  isGuest: boolean
  /** The step that its assignment performs in a workflow, if any. */
  step: string | undefined
}

/**
 * An operation as a model sees it. Its description and hints are sent with every request to the model: keep
 * them short.
 */
export interface Tool<Deps> {
  description: string
  isFor(user: ToolUser): boolean
  schema(): {
    type: 'object'
    properties: Record<string, Record<string, z.core.util.JSONType>>
    required?: string[]
  }
  call: (core: Deps, args: Record<string, unknown>, caller: Caller) => Promise<string>
}

/**
 * The JSON Schema keywords that a model is shown. Limits and patterns are left out, because they cost tokens
 * in every request and an error states them when it matters.
 */
const essentials = ['type', 'enum', 'items']

/**
 * Makes a tool from an operation. `fields` lists the inputs that the model may set, each with a hint or ''.
 * Their types and checks remain the operation's own.
 */
export function tool<Deps extends Core, Input extends z.ZodType, Output>(
  operation: Call<Deps, Input, Output, boolean>,
  options: {
    description?: string
    fields: { [Field in keyof z.input<Input>]?: string }
    /** Input that is always passed, and that the model cannot change. */
    fixed?: Partial<z.input<Input>>
    isFor?(user: ToolUser): boolean
    say(output: Output, core: Core, caller: Caller): string | Promise<string>
  },
): Tool<Deps> {
  const { description = '', isFor = () => true } = options
  const fields = options.fields as Record<string, string>
  return {
    description,
    isFor,
    schema() {
      const whole = z.toJSONSchema(operation.input, { io: 'input' })
      const properties = Object.entries(fields).map(([field, hint]) => {
        const kept = Object.entries(whole.properties?.[field] ?? {}).filter(([key]) =>
          essentials.includes(key),
        )
        return [field, { ...Object.fromEntries(kept), ...(hint && { description: hint }) }]
      })
      return {
        type: 'object',
        properties: Object.fromEntries(properties),
        ...(whole.required && { required: whole.required }),
      }
    },
    async call(core, args, caller) {
      // Models often fill in the fields that they do not need with null, an empty string or an empty list.
      const given = Object.entries(args).filter(
        ([, value]) => value !== null && value !== '' && !(Array.isArray(value) && value.length === 0),
      )
      const unknown = given.find(([field]) => !Object.hasOwn(fields, field))
      if (unknown)
        throw new CrewError(
          'usage',
          `There is no field "${unknown[0]}". There are: ${Object.keys(fields).join(', ') || 'none'}.`,
        )
      const input = authorise(core.crew, 'this tool', operation, caller.actor, {
        ...Object.fromEntries(given),
        ...options.fixed,
      })
      return options.say(await operation.run(core, input, caller), core, caller)
    },
  }
}

/**
 * Several tools as one, chosen by its `action` field. The fields that they share then cost their tokens once.
 */
export function toolWithActions<Actions extends Record<string, Tool<never>>>(
  options: Pick<Tool<never>, 'description' | 'isFor'>,
  actions: Actions,
): Tool<DepsOf<Actions>> {
  const names = Object.keys(actions)
  return {
    ...options,
    schema() {
      const fields = Object.values(actions)
        .toReversed()
        .map((one) => one.schema().properties)
      return {
        type: 'object',
        properties: Object.assign({ action: { type: 'string', enum: names } }, ...fields),
        required: ['action'],
      }
    },
    call(core, { action, ...args }, caller) {
      const chosen = actions[names.find((name) => name === action) ?? '']
      if (!chosen) throw new CrewError('usage', `action must be one of: ${names.join(', ')}.`)
      return chosen.call(core as never, args, caller)
    },
  }
}

/** The combined dependencies of a set of tools. */
export type DepsOf<Tools> = [Tools[keyof Tools]] extends [
  { call: (core: infer Deps, ...rest: never[]) => unknown },
]
  ? Deps
  : never

/** A `say` for an operation whose output is already text for the model. */
export const verbatim = (text: string): string => text
