import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { familyOf } from '../../host/agent/family.ts'
import { presetNames } from '../../host/agent/types.ts'
import type { Runtime } from '../../host/definitions.ts'
import { name, text } from '../kernel/inputs.ts'

export const runtimeFields = z.object({
  run: text.optional(),
  agent: z.string().trim().toLowerCase().pipe(z.enum(presetNames)).optional(),
  /** The command line of any other program that speaks the Agent Client Protocol. */
  acp: text.optional(),
  /** Empty for the agent's own default. */
  model: z.string().trim().max(limits.topicLength).optional(),
  /** The model's maker, for when it cannot be inferred from the model's name or the agent. */
  family: name.optional(),
  /** Where to look for an agent's programs. Default: the station's PATH at this moment. */
  searchPath: z.string().optional(),
})

/** How a persona runs once these fields are applied. */
export function runtimeFrom(before: Runtime | undefined, fields: z.output<typeof runtimeFields>): Runtime {
  const { run, agent, acp } = fields
  if ([run, agent, acp].filter((given) => given !== undefined).length > 1)
    throw new CrewError('usage', 'Give only one of --agent, --acp and --run.')
  const kept =
    run === undefined
      ? before
      : { kind: 'command' as const, command: run, family: before?.kind === 'command' ? before.family : '' }
  const earlier = kept?.kind === 'agent' && !agent && !acp ? kept : undefined
  const program = agent ? { preset: agent } : acp ? { command: acp } : earlier?.program
  if (!program) {
    if (!kept)
      throw new CrewError(
        'usage',
        'Say how the persona runs, with --agent NAME, --acp COMMAND or --run COMMAND.',
      )
    if (fields.model) throw new CrewError('usage', '--model is for agents, not for --run.')
    return { ...kept, family: fields.family ?? kept.family }
  }
  const model = fields.model ?? earlier?.model ?? ''
  return {
    kind: 'agent',
    program,
    model,
    family: fields.family ?? (earlier?.model === model ? earlier.family : familyOf(program, model)),
    searchPath: fields.searchPath ?? earlier?.searchPath ?? process.env.PATH ?? '',
  }
}
