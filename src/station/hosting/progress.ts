import type { Assignment } from '../../crew/assignments/assignment.ts'
import { type AgentState, kinds } from '../../crew/kernel/kinds.ts'
import type { Turn } from '../../host/agent/types.ts'
import type { Core } from '../kernel/core.ts'
import { write } from '../kernel/write.ts'
import { actorOf } from './endings.ts'

export interface AgentStatus {
  state: AgentState
  reason: string
}

/** Tells the crew what an agent is doing and what it has used, whenever either changes. */
export class Progress {
  tokens: number
  #microUsd: number
  #status: AgentStatus
  #published: string
  readonly #core: Core
  readonly #assignment: Assignment

  constructor(core: Core, assignment: Assignment) {
    const { facts, entry } = assignment.progress ?? {}
    this.#core = core
    this.#assignment = assignment
    this.tokens = facts?.tokens ?? 0
    this.#microUsd = facts?.microUsd ?? 0
    this.#status = { state: facts?.state ?? 'running', reason: entry?.text ?? '' }
    this.#published = this.#summary
  }

  count({ tokens, costUsd }: Turn): void {
    // The agent may report any number, and the record holds only whole numbers from zero up.
    const whole = (amount: number) => Math.min(Math.max(0, Math.round(amount) || 0), 2 ** 40)
    this.tokens += whole(tokens)
    this.#microUsd += whole(costUsd * 1e6)
  }

  /**
   * Writes a progress record if anything changed. Callers need not wait, since the log keeps writes in order.
   */
  publish({ state, reason } = this.#status): void {
    this.#status = { state, reason }
    if (this.#summary === this.#published) return
    this.#published = this.#summary
    const facts = { assignment: this.#assignment.id, state, tokens: this.tokens, microUsd: this.#microUsd }

    // The write fails if the log is closed, and the log reports that problem itself.
    write(this.#core.log, actorOf(this.#assignment), kinds.progress, facts, { text: reason }).catch(() => {})
  }

  get #summary(): string {
    return JSON.stringify([this.#status, this.tokens, this.#microUsd])
  }
}
