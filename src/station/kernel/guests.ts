import { randomBytes } from 'node:crypto'
import { limits } from '../../base/limits.ts'
import { chainIn } from '../../crew/assignments/turn-budget.ts'
import type { Entry } from '../../log/entry.ts'

/** A connected MCP client, which the crew sees as a persona for as long as it stays connected. */
export class Guest {
  /** Everything that one guest summons belongs to this budget group. */
  readonly budgetGroup = randomBytes(20).toString('hex')
  #read = { chain: '', atMs: 0 }

  noteRead(mail: Entry[]): void {
    const last = mail.at(-1)
    if (last) this.#read = { chain: chainIn(last), atMs: Date.now() }
  }

  /**
   * The chain that the guest's writes are charged to. The station cannot see when the guest's user types, so
   * only what the guest does soon after reading mail counts as part of that mail's chain.
   */
  get chain(): string {
    return Date.now() - this.#read.atMs < limits.guestChainMs ? this.#read.chain : ''
  }
}

export interface WithGuests {
  /** By name. */
  guests: Map<string, Guest>
}
