import type { AgentOptions } from '../types.ts'

/** The name under which an agent is given the crew's tools. */
export const crewServerName = 'crew'

/** How to start an agent so that it asks the station before it acts, whatever the folder's settings say. */
export interface AgentLaunch {
  args?: string[]
  env?: Record<string, string>
  /** The session's working folder, if it is not the worktree. */
  cwd?: string
  /** The session mode to set. */
  mode?: string
  /** For `_meta` of a new or resumed session. */
  meta?: Record<string, unknown>
}

export type LaunchOptions = Pick<
  AgentOptions,
  'wrapper' | 'runtime' | 'cwd' | 'env' | 'policy' | 'agentsFolder'
>

export interface Preset {
  /** The adapter's npm package, at the version that the tests run. */
  adapter: string
  program: string
  oldestNode?: number
  /** What a person does to log in. */
  login: string
  /** Whether the agent opens a session even when it is logged out, so that a probe must ask `auth/status`. */
  hidesLogin?: boolean
  launch(options: LaunchOptions): AgentLaunch | Promise<AgentLaunch>
}

export const serverNames = ({ policy }: LaunchOptions): string[] => [
  crewServerName,
  ...policy.servers.map(({ name }) => name),
]
