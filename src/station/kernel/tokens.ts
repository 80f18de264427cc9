import { randomBytes } from 'node:crypto'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { type Actor, theOperator } from '../../crew/kernel/kinds.ts'

const minuteMs = 60_000

/** Maps tokens to actors. A token is the only evidence of who a local call is from. */
export class Tokens {
  readonly #holders = new Map<string, { actor: Actor; calls: number; sinceMs: number }>()
  readonly operator = this.issue(theOperator)
  /** The path of the socket that accepts these tokens. */
  socket = ''

  issue(actor: Actor): string {
    const token = randomBytes(24).toString('base64url')
    this.#holders.set(token, { actor, calls: 0, sinceMs: 0 })
    return token
  }

  revoke(token: string): void {
    this.#holders.delete(token)
  }

  actorOf(token: string): Actor | undefined {
    return this.#holders.get(token)?.actor
  }

  /**
   * Limits a persona's calls per minute, because every station stores what a persona in a loop would write.
   * The operator has no limit.
   */
  countCall(token: string): void {
    const holder = token === this.operator ? undefined : this.#holders.get(token)
    if (!holder) return
    if (Date.now() - holder.sinceMs > minuteMs) Object.assign(holder, { calls: 0, sinceMs: Date.now() })
    if (++holder.calls > limits.personaCalls)
      throw new CrewError(
        'too-fast',
        `A persona may make ${limits.personaCalls} calls in a minute. Wait, or send one report instead.`,
      )
  }
}

export interface WithTokens {
  tokens: Tokens
}
