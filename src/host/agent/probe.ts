import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { codeOf, messageOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { startAgent } from './acp-agent.ts'
import type { AgentOptions } from './types.ts'

export interface ProbeResult {
  state: 'ready' | 'missing-adapter' | 'needs-login' | 'crashed'
  message: string
}

/** Checks that an agent starts and is logged in, by opening a session in an empty folder with no prompt. */
export async function probeAgent(
  context: Pick<AgentOptions, 'runtime' | 'env' | 'agentsFolder' | 'signal'>,
): Promise<ProbeResult> {
  const cwd = join(context.agentsFolder, 'empty')
  await mkdir(cwd, { recursive: true })
  const policy = { level: 'read' as const, commands: [], servers: [] }
  try {
    const agent = await startAgent(
      { ...context, cwd, policy, onActivity() {}, ask: async () => false },
      limits.agentProbeMs,
    )
    await agent.stop()
    return { state: 'ready', message: '' }
  } catch (error) {
    const code = codeOf(error)
    return {
      state: code === 'missing-adapter' || code === 'needs-login' ? code : 'crashed',
      message: messageOf(error),
    }
  }
}
