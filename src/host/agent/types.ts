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
  /** The PATH of whoever defined the persona, so that a station started as a service finds the same programs. */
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
  /** Commands that it may run without asking, each with any further arguments. */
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
  /** The MCP server with the crew's tools, which are never asked about. A probe has none. */
  crewServer?: { command: string; args: string[]; env: Record<string, string> }
  /** A session to take up again. If that cannot be done, a new one is started. */
  resume?: string | undefined
  /** Ends the start. It has no effect once the agent is running. */
  signal: AbortSignal
  /** Called for every sign of life, but not for the replay of a resumed session. */
  onActivity(activity: Activity): void
  /** Asks a person about something that the policy leaves open. The signal aborts when the answer no longer matters. */
  ask(summary: string, signal: AbortSignal): Promise<boolean>
}

export type Activity =
  /** A piece of what it says. */
  | { kind: 'text'; text: string }
  | { kind: 'tool'; title: string; status: 'started' | 'done' | 'failed' | 'denied' }
  /** It has compacted or lost its context, and must be briefed again. */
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
export type Trouble = 'needs-login' | 'out-of-quota' | 'crashed'

export interface Agent {
  sessionId: string
  /** One turn at a time. Rejects with a `Trouble`, after which the agent is good only for `stop`. */
  prompt(text: string): Promise<Turn>
  /** Adds to the turn that is under way. False if this agent cannot, or the turn is over. */
  steer(text: string): Promise<boolean>
  /** Asks it to end the turn that is under way, which it may ignore. */
  cancel(): void
  /** Resolves once all of its processes are gone. A turn that is under way ends as `cancelled`. */
  stop(): Promise<void>
}
