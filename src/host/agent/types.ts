export const presetNames = ['claude', 'codex', 'gemini', 'opencode'] as const
export type PresetName = (typeof presetNames)[number]

export const permissionLevels = ['read', 'edit', 'ask', 'all'] as const
export type Permissions = (typeof permissionLevels)[number]

/** A program that speaks the Agent Client Protocol: one of the presets, or any command line. */
export interface AgentRuntime {
  kind: 'agent'
  program: { preset: PresetName } | { command: string }
  /** Empty for the agent's own default. */
  model: string
  /** Who made the model, such as "anthropic". Empty if that is not known. */
  family: string
  /** The PATH at the time the persona was defined, so that a station run as a service finds its programs. */
  searchPath: string
}

/** An MCP server that the persona may use without asking. */
export interface Server {
  name: string
  /** A shell command line. */
  command: string
}

export interface Policy {
  level: Permissions
  /** Commands that the persona may run without asking, each with any further arguments. */
  commands: string[]
  servers: Server[]
}

export interface AgentOptions {
  runtime: AgentRuntime
  /** The worktree: what `edit` may change. */
  cwd: string
  wrapper?: string | undefined
  /** The whole environment, apart from what the preset adds. */
  env: Record<string, string>
  /** Holds the adapters that crewmesh installed, and files that presets write. */
  agentsFolder: string
  policy: Policy
  /** The MCP server with the crew's tools, which need no permission. A probe has none. */
  crewServer?: { command: string; args: string[]; env: Record<string, string> }
  /** The id of a session to resume. If it cannot be resumed, a new one is started. */
  resume?: string | undefined
  /** Aborts the agent's start. It has no effect once the agent is running. */
  signal: AbortSignal
  /** Called for every sign of life, but not for the replay of a resumed session. */
  onActivity(activity: Activity): void
  /** Asks a person about what the policy leaves open. The signal aborts if the answer stops mattering. */
  ask(summary: string, signal: AbortSignal): Promise<boolean>
}

export type Activity =
  /** A piece of the agent's reply. */
  | { kind: 'text'; text: string }
  | { kind: 'tool'; title: string; status: 'started' | 'done' | 'failed' | 'denied' }
  /** The agent has compacted or lost its context, and must be briefed again. */
  | { kind: 'forgot' }
  | { kind: 'alive' }

export interface Turn {
  /** `denied`: the agent ended its turn only because it was refused something. */
  end: 'ended' | 'cancelled' | 'denied'
  /** What this turn alone used. Zero if the agent does not say. */
  tokens: number
  costUsd: number
}

/** The codes of the CrewErrors that leave an agent unable to go on. Each message names the remedy. */
export type AgentFailure = 'needs-login' | 'out-of-quota' | 'crashed'

export interface Agent {
  sessionId: string
  /** Runs one turn; calls must not overlap. Rejects with a `Trouble`, after which only `stop` is valid. */
  prompt(text: string): Promise<Turn>
  /** Adds to the turn that is under way. False if this agent cannot, or the turn is over. */
  steer(text: string): Promise<boolean>
  /** Asks the agent to end the current turn. The agent may ignore this. */
  cancel(): void
  /** Resolves once all the agent's processes are gone. A turn that is under way ends as `cancelled`. */
  stop(): Promise<void>
}
