import type { Preset } from './preset.ts'

export const claude: Preset = {
  adapter: '@agentclientprotocol/claude-agent-acp@0.117.1',
  program: 'claude-agent-acp',
  oldestNode: 22,
  login: 'Run `claude auth login`, or give the persona --env ANTHROPIC_API_KEY.',
  hidesLogin: true,
  launch: ({ runtime }) => ({
    // Its own default writes without asking.
    mode: 'default',
    env: { ...(runtime.model && { ANTHROPIC_MODEL: runtime.model }) },
    meta: {
      // Leaving out the project's settings also leaves out this file.
      systemPrompt: { append: 'If your folder has a CLAUDE.md, read it before you begin.' },
      claudeCode: {
        options: {
          // The user's settings may hold their login, but their allow rules must not widen the persona's.
          settingSources: ['user'],
          managedSettings: { allowManagedPermissionRulesOnly: true },
          settings: { disableAllHooks: true, sandbox: { autoAllowBashIfSandboxed: false } },
          strictMcpConfig: true,
          // Or else "@path" in a peer's words would pull that file into the prompt.
          verbatimPrompts: true,
          allowDangerouslySkipPermissions: false,
          disallowedTools: ['EnterPlanMode', 'EnterWorktree'],
        },
      },
    },
  }),
}
