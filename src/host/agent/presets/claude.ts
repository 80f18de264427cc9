import type { Preset } from './preset.ts'

export const claude: Preset = {
  adapter: '@agentclientprotocol/claude-agent-acp@0.117.1',
  program: 'claude-agent-acp',
  oldestNode: 22,
  login: 'Run `claude auth login`, or give the persona --env ANTHROPIC_API_KEY.',
  hidesLogin: true,
  launch: ({ runtime }) => ({
    // Left to itself, Claude starts in a mode that writes without asking. The mode named `default` asks.
    mode: 'default',
    env: { ...(runtime.model && { ANTHROPIC_MODEL: runtime.model }) },
    meta: {
      // `settingSources` leaves out the project's settings, which also stops Claude loading CLAUDE.md.
      systemPrompt: { append: 'If your folder has a CLAUDE.md, read it before you begin.' },
      claudeCode: {
        options: {
          // The user's settings may hold their login, but their allow rules must not widen the persona's.
          settingSources: ['user'],
          managedSettings: { allowManagedPermissionRulesOnly: true },
          settings: { disableAllHooks: true, sandbox: { autoAllowBashIfSandboxed: false } },
          strictMcpConfig: true,
          // Without this, "@path" in a peer's message would pull that file into the prompt.
          verbatimPrompts: true,
          allowDangerouslySkipPermissions: false,
          disallowedTools: ['EnterPlanMode', 'EnterWorktree'],
        },
      },
    },
  }),
}
