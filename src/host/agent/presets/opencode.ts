import { type Preset, serverNames } from './preset.ts'

const harmlessTools = ['read', 'glob', 'grep', 'list', 'todowrite']

export const opencode: Preset = {
  adapter: 'opencode-ai@1.19.5',
  program: 'opencode',
  login: "Run `opencode auth login`, or give the persona its provider's key with --env.",
  launch(options) {
    const { runtime, env } = options
    const free = [...harmlessTools, ...serverNames(options).map((name) => `${name}_*`)]
    const given = JSON.parse(env.OPENCODE_CONFIG_CONTENT ?? '{}')
    // By default opencode asks about almost nothing. It applies an agent's rules after all others, and the
    // last matching rule wins.
    const permission = {
      '*': 'ask',
      ...Object.fromEntries(free.map((tool) => [tool, 'allow'])),
      task: 'deny',
    }
    const config = {
      ...given,
      ...(runtime.model && { model: runtime.model }),
      agent: { ...given.agent, crewmesh: { mode: 'primary', permission } },
      // Formatters and language servers would run programs that the worktree chooses.
      formatter: false,
      lsp: false,
    }
    return {
      args: ['acp'],
      mode: 'crewmesh',
      env: { OPENCODE_DISABLE_PROJECT_CONFIG: 'true', OPENCODE_CONFIG_CONTENT: JSON.stringify(config) },
    }
  },
}
