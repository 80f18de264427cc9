import { limits } from '../../../base/limits.ts'
import type { Preset } from './preset.ts'

export const codex: Preset = {
  adapter: '@agentclientprotocol/codex-acp@2.14.1',
  program: 'codex-acp',
  oldestNode: 22,
  login: 'Run `codex login`, or give the persona --env OPENAI_API_KEY.',
  launch({ runtime, cwd, env, policy }) {
    // In Codex's default mode, a model answers the requests for permission. The `edit` level uses read-only
    // mode too, so that the station is asked about each write.
    const mode = policy.level === 'all' ? 'agent-full-access' : 'read-only'
    const config = {
      ...JSON.parse(env.CODEX_CONFIG ?? '{}'),
      ...(runtime.model && { model: runtime.model }),
      // By default the adapter trusts a folder with no trust level, and so obeys its settings and hooks.
      projects: { [cwd]: { trust_level: 'untrusted' } },
      // By default Codex starts without any MCP server that takes over a second to start.
      mcp_optional_startup_grace_ms: limits.agentProbeMs,
    }
    const login = (env.OPENAI_API_KEY || env.CODEX_API_KEY) && {
      DEFAULT_AUTH_REQUEST: '{"methodId":"api-key"}',
    }
    return {
      mode,
      env: { CODEX_CONFIG: JSON.stringify(config), INITIAL_AGENT_MODE: mode, NO_BROWSER: '1', ...login },
    }
  },
}
