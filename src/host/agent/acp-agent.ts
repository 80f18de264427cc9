import {
  client,
  type PromptRequest,
  type RequestPermissionRequest,
  type SessionUpdate,
} from '@agentclientprotocol/sdk/unstable'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { Supervised } from '../process/index.ts'
import { AgentChannel } from './channel.ts'
import { type OpenedSession, openSession } from './handshake.ts'
import { presetOf } from './presets/index.ts'
import { startProgram } from './programs.ts'
import { ToolCalls } from './tool-calls.ts'
import type { Agent, AgentOptions, Turn } from './types.ts'

export async function startAgent(
  options: AgentOptions,
  timeoutMs: number = limits.agentStartMs,
): Promise<Agent> {
  const { runtime, signal } = options
  const launch = (await presetOf(runtime)?.launch(options)) ?? {}
  const agent = new AcpAgent(await startProgram(options, launch), options)
  const { channel } = agent
  let isLate = false
  const giveUp = () => void channel.stop().catch(() => {})
  const deadline = setTimeout(() => {
    isLate = true
    giveUp()
  }, timeoutMs)
  signal.addEventListener('abort', giveUp)
  try {
    signal.throwIfAborted()
    agent.session = await openSession(channel.peer, options, launch)
    channel.isStarting = false
    return agent
  } catch (error) {
    const trouble = await channel.explain(error)
    await channel.stop()
    signal.throwIfAborted()
    throw isLate
      ? new CrewError('crashed', `The agent opened no session within ${timeoutMs / 1000} s.`)
      : trouble
  } finally {
    clearTimeout(deadline)
    signal.removeEventListener('abort', giveUp)
  }
}

interface TurnState {
  /** Aborted when the turn is cancelled or ends. */
  over: AbortController
  wasDenied: boolean
  hasSpokenSince: boolean
}

class AcpAgent implements Agent {
  readonly channel: AgentChannel
  session: OpenedSession = { sessionId: '', canSteer: false }
  readonly #options: AgentOptions
  readonly #calls: ToolCalls
  #turn: TurnState | undefined
  #isStopped = false
  /** Agents report cost as a running total. */
  #costUsd = 0

  constructor(process: Supervised, options: AgentOptions) {
    const app = client({ name: 'crewmesh' })
      .onNotification('session/update', ({ params }) => this.#observe(params.update))
      .onRequest('session/request_permission', ({ params, signal }) => this.#answer(params, signal))
    this.channel = new AgentChannel(process, app, presetOf(options.runtime))
    this.#options = options
    this.#calls = new ToolCalls(options)
  }

  get sessionId(): string {
    return this.session.sessionId
  }

  async prompt(text: string): Promise<Turn> {
    const turn = { over: new AbortController(), wasDenied: false, hasSpokenSince: false }
    const costBefore = this.#costUsd
    this.#turn = turn
    try {
      const { stopReason, usage } = await this.channel.peer.request(
        'session/prompt',
        this.#promptRequest(text),
      )
      const tokens = (usage?.totalTokens ?? 0) - (usage?.cachedReadTokens ?? 0)
      const isCut = stopReason === 'cancelled'
      const gaveUp = turn.wasDenied && (isCut || !turn.hasSpokenSince)
      const end = isCut && turn.over.signal.aborted ? 'cancelled' : gaveUp ? 'denied' : 'ended'
      return { end, tokens, costUsd: this.#costUsd - costBefore }
    } catch (error) {
      if (this.#isStopped || turn.over.signal.aborted) return { end: 'cancelled', tokens: 0, costUsd: 0 }
      throw await this.channel.explain(error)
    } finally {
      turn.over.abort()
      this.#turn = undefined
      this.#calls.endTurn()
    }
  }

  async steer(text: string): Promise<boolean> {
    if (!this.session.canSteer || !this.#turn) return false
    // Without this, an agent whose turn has just ended would start a new turn that nothing is tracking.
    const _meta = { steering: { idleBehavior: 'promptRequired' } }
    const answer = await this.channel.peer.request<{ outcome?: string }>('_session/steering', {
      ...this.#promptRequest(text),
      _meta,
    })
    return answer.outcome === 'injected'
  }

  cancel(): void {
    this.#turn?.over.abort()
    this.channel.peer.notify('session/cancel', { sessionId: this.sessionId }).catch(() => {})
  }

  stop(): Promise<void> {
    this.#isStopped = true
    return this.channel.stop()
  }

  #promptRequest(text: string): PromptRequest {
    return { sessionId: this.sessionId, prompt: [{ type: 'text', text }] }
  }

  #observe(update: SessionUpdate): void {
    const { onActivity } = this.#options
    if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD')
      this.#costUsd = update.cost.amount
    // Updates that arrive outside a turn are the replay of a loaded session, and are ignored.
    if (!this.#turn) return
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      this.#turn.hasSpokenSince = true
      onActivity({ kind: 'text', text: update.content.text })
    }
    if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update')
      this.#calls.note(update)
    const hasCompacted = update.sessionUpdate === 'compaction_update' && update.status === 'completed'
    onActivity({ kind: hasCompacted ? 'forgot' : 'alive' })
  }

  async #answer(request: RequestPermissionRequest, withdrawn: AbortSignal) {
    const turn = this.#turn
    if (!turn) return { outcome: { outcome: 'cancelled' as const } }
    const { isAllowed, outcome } = await this.#calls.answer(
      request,
      AbortSignal.any([withdrawn, turn.over.signal]),
    )
    Object.assign(turn, { wasDenied: !isAllowed, hasSpokenSince: false })
    return { outcome }
  }
}
