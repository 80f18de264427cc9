import { z } from 'zod'
import { presetNames } from '../../host/agent/types.ts'
import { personaEnvironment } from '../../host/process/index.ts'
import { call } from '../kernel/operation.ts'

/** What `personaCheck` would say of a new persona that used this agent. */
export const agentCheck = call({
  who: 'operator',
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
