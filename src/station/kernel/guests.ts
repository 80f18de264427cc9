import { randomBytes } from 'node:crypto'
import { limits } from '../../base/limits.ts'
import { chainIn } from '../../crew/assignments/turn-budget.ts'
import type { Entry } from '../../log/entry.ts'

/** An open window of an MCP client, which is a member for as long as it is connected. */
export class Guest {
  /** All that one window summons is one piece of work. */
  readonly budgetGroup = randomBytes(20).toString('hex')
  #read = { chain: '', atMs: 0 }

  noteRead(mail: Entry[]): void {
    const last = mail.at(-1)
    if (last) this.#read = { chain: chainIn(last), atMs: Date.now() }
  }

  /** The station cannot see its person type, so only what follows closely on mail counts as part of that chain. */
  get chain(): string {
    return Date.now() - this.#read.atMs < limits.guestChainMs ? this.#read.chain : ''
  }
}

export interface WithGuests {
  /** By name. */
  guests: Map<string, Guest>
}
