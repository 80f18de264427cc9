import { randomBytes } from 'node:crypto'
import { type Actor, theOperator } from '../crew/kinds.ts'

/** Who a local call is from. A token is the only thing that says so. */
export class Tokens {
  readonly #actors = new Map<string, Actor>()
  readonly operator = this.issue(theOperator)
  /** Where a token is presented. */
  socket = ''

  issue(actor: Actor): string {
    const token = randomBytes(24).toString('base64url')
    this.#actors.set(token, actor)
    return token
  }

  revoke(token: string): void {
    this.#actors.delete(token)
  }

  actorOf(token: string): Actor | undefined {
    return this.#actors.get(token)
  }
}
