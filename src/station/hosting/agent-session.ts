import { EventEmitter } from 'node:events'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { type Source, until } from '../../base/waiting.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import type { Activity, Agent, Policy, Turn } from '../../host/agent/types.ts'
import type { Definition } from '../../host/definitions.ts'
import type { Job } from '../../host/job.ts'
import type { Screen, WithScreens } from '../assignments/screens.ts'
import type { Core } from '../kernel/core.ts'
import type { WithDefinitions } from '../kernel/definitions.ts'
import { policyOf } from '../personas/policy.ts'
import { askPermission } from './permission.ts'

const toolMarks = { started: '●', done: undefined, failed: '✗ failed:', denied: '✗ denied:' }

/** An assignment's agent process: starts it on demand, shows its activity and times its turns. */
export class AgentSession extends EventEmitter<{ tick: []; forgot: [] }> {
  /** Time in turns, leaving out waits for a person. */
  activeMs = 0
  /** Time since the agent's last activity in this turn. It does not grow while a tool is running. */
  silentMs = 0
  readonly #core: Core & WithDefinitions & WithScreens
  readonly #assignment: Assignment
  readonly #job: Job
  readonly #screen: Screen
  #running: { agent: Agent; settings: string; policy: Policy } | undefined
  #requests = 0
  #tools = 0

  constructor(core: Core & WithDefinitions & WithScreens, assignment: Assignment, job: Job) {
    super()
    this.#core = core
    this.#assignment = assignment
    this.#job = job
    this.#screen = core.screens.open(assignment.id)
  }

  get agent(): Agent | undefined {
    return this.#running?.agent
  }

  /** A running agent keeps the permissions that it was started with. */
  hasOtherPolicyThan(definition: Definition): boolean {
    return this.#running !== undefined && !isDeepStrictEqual(this.#running.policy, policyOf(definition))
  }

  /** Starts the agent, unless it is already running with the same program, model and permissions. */
  async open(definition: Definition, resume: string | undefined): Promise<Agent> {
    const { runtime } = definition
    if (runtime.kind !== 'agent') throw new CrewError('not-an-agent', 'Its persona is no longer an agent.')
    const policy = policyOf(definition)
    const settings = JSON.stringify([runtime.program, runtime.model, policy])
    if (this.#running?.settings === settings) return this.#running.agent

    await this.close()
    const { layout } = this.#core
    const { cwd, env, wrapper, signal } = this.#job
    const identity = Object.fromEntries(Object.entries(env).filter(([name]) => name.startsWith('CREWMESH_')))
    // Loaded only now, so that a station without agents starts without the protocol's SDK.
    const { startAgent } = await import('../../host/agent/index.ts')
    const agent = await startAgent({
      runtime,
      policy,
      cwd,
      env,
      wrapper,
      signal,
      resume,
      agentsFolder: layout.agents,
      crewServer: { command: join(layout.bin, 'crewmesh'), args: ['mcp'], env: identity },
      onActivity: (activity) => this.#observe(activity),
      ask: (summary, asking) => this.#ask(summary, asking),
    })
    this.#running = { agent, settings, policy }
    // Even a resumed session may have lost its context, so the agent has to be briefed again.
    this.emit('forgot')
    return agent
  }

  async close(): Promise<void> {
    const { agent } = this
    this.#running = undefined
    await agent?.stop()
  }

  /** Runs one turn, and cancels it once `mustEnd` is true. An agent that ignores the cancel is stopped. */
  async turn(agent: Agent, prompt: string, mustEnd: () => boolean, changes: Source[]): Promise<Turn> {
    const over = new AbortController()
    const { signal } = over
    const enforce = async () => {
      await until(mustEnd, [...changes, [this, 'tick']], { signal })
      agent.cancel()
      await delay(limits.cancelMs, undefined, { signal })
      this.#screen.line('■ It ignored a cancel, and was stopped.')
      await this.close()
    }
    this.silentMs = 0
    this.#tools = 0
    const clock = this.#startClock()
    const turn = agent.prompt(prompt)
    const enforcing = enforce().catch((error) => signal.aborted || Promise.reject(error))
    try {
      return (await Promise.all([turn.finally(() => over.abort()), enforcing]))[0]
    } finally {
      clearInterval(clock)
    }
  }

  #startClock(): NodeJS.Timeout {
    let last = performance.now()
    return setInterval(() => {
      const passedMs = this.#requests > 0 ? 0 : performance.now() - last
      last = performance.now()
      this.activeMs += passedMs
      if (this.#tools === 0) this.silentMs += passedMs
      this.emit('tick')
    }, limits.turnTickMs)
  }

  #observe(activity: Activity): void {
    this.silentMs = 0
    if (activity.kind === 'forgot') this.emit('forgot')
    if (activity.kind === 'text') this.#job.report(Buffer.from(activity.text))
    if (activity.kind !== 'tool') return
    this.#tools = Math.max(0, this.#tools + (activity.status === 'started' ? 1 : -1))
    const mark = toolMarks[activity.status]
    if (mark) this.#screen.line(`${mark} ${activity.title.replace(/\s+/g, ' ').slice(0, limits.topicLength)}`)
  }

  async #ask(summary: string, signal: AbortSignal): Promise<boolean> {
    this.#requests++
    this.#screen.line(`? Waiting for a person (\`crewmesh approvals\`): ${summary}`)
    try {
      return await askPermission(this.#core, this.#assignment, summary, signal)
    } finally {
      this.#requests--
      this.silentMs = 0
    }
  }
}
