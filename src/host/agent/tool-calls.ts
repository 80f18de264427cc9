import type {
  PermissionOption,
  RequestPermissionRequest,
  RequestPermissionResponse,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk/unstable'
import { limits } from '../../base/limits.ts'
import { decide } from './decide.ts'
import { locatorFor } from './locate.ts'
import { requestIn, summariseRequest } from './request.ts'
import type { AgentOptions } from './types.ts'

/**
 * Picks the option to answer with by its kind, since ids and order vary between agents. An "always" option is
 * never picked. If there is no option to allow once, the request is denied.
 */
export const optionFor = (options: PermissionOption[], isAllowed: boolean): PermissionOption | undefined =>
  options.find(({ kind }) => kind === (isAllowed ? 'allow_once' : 'reject_once'))

/** Follows an agent's tool calls, and answers its requests to make them. */
export class ToolCalls {
  readonly #options: AgentOptions
  /** Unfinished calls by id. A request for permission may hold only the id of a call announced earlier. */
  readonly #open = new Map<string, ToolCallUpdate>()
  readonly #closed = new Set<string>()

  constructor(options: AgentOptions) {
    this.#options = options
  }

  /** Merges an update into its call, and returns everything that is known of the call so far. */
  note(update: ToolCallUpdate): ToolCallUpdate {
    const { toolCallId: id, status } = update
    if (this.#closed.has(id)) return update
    const before = this.#open.get(id)
    const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined)
    const call = {
      ...before,
      ...Object.fromEntries(given),
      toolCallId: id,
      _meta: { ...before?._meta, ...update._meta },
    }
    this.#open.set(id, call)
    if (!before) this.#emitActivity(call, 'started')
    if (status === 'completed' || status === 'failed')
      this.#close(call, status === 'failed' ? 'failed' : 'done')
    return call
  }

  async answer(
    { toolCall, options }: RequestPermissionRequest,
    signal: AbortSignal,
  ): Promise<RequestPermissionResponse & { isAllowed: boolean }> {
    const { policy, cwd, ask } = this.#options
    const call = this.note(toolCall)
    const request = requestIn(call)
    const decision = optionFor(options, true) ? decide(policy, request, locatorFor(cwd)) : 'deny'
    const summary = summariseRequest(request)
    const canAsk = decision === 'ask' && summary.length <= limits.requestSummaryLength && !signal.aborted
    const isAllowed = (decision === 'allow' || (canAsk && (await ask(summary, signal)))) && !signal.aborted
    if (!isAllowed) this.#close(call, 'denied')
    const option = signal.aborted ? undefined : optionFor(options, isAllowed)
    return {
      isAllowed,
      outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' },
    }
  }

  endTurn(): void {
    this.#open.clear()
    this.#closed.clear()
  }

  #close(call: ToolCallUpdate, status: 'done' | 'failed' | 'denied'): void {
    if (!this.#open.delete(call.toolCallId)) return
    this.#closed.add(call.toolCallId)
    this.#emitActivity(call, status)
  }

  #emitActivity({ title, name }: ToolCallUpdate, status: 'started' | 'done' | 'failed' | 'denied'): void {
    this.#options.onActivity({ kind: 'tool', title: title ?? name ?? 'a tool', status })
  }
}
