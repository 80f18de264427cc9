import { EventEmitter } from 'node:events'
import { asBuffer } from '../../base/bytes.ts'
import type { Checkout } from '../../host/code/index.ts'
import { type Store, scanAll, startingWith } from '../../log/store.ts'

/** What it takes to go on with an agent's assignment after a restart. */
export interface SavedSession {
  /** The agent's own id for its conversation. */
  session?: string | undefined
  turns: number
  /** A turn is under way, or owed. */
  isDue: boolean
  activeMs: number
  /** How many of the assignment's resets have been carried out. */
  resets: number
  chain: string
  /** Ids of mail that has been in a prompt, and is not yet marked as read. */
  offered: string[]
  /** What it said when it called finish. */
  outcome?: 'done' | 'failed'
}

interface Topics {
  /** By the hash of its secret. */
  invite: { admin: boolean; expires: number; by: string }
  /** Where each project was last worked on, by project id. */
  project: Checkout
  /** Where an assignment, a task or a plan came from, by its id. */
  checkout: Checkout
  /**
   * The delivery of a branch, by the id of its assignment, task or plan. Without `problem` the branch is there. An empty
   * `problem` means that none was due. With `retryUntil`, delivery is tried again until that time.
   */
  landing: { problem?: string; retryUntil?: number }
  /** The root of the checkout that an assignment's change was applied to, by assignment id. */
  applied: string
  session: SavedSession
  /** How far a checkout's paper trail has got, by its root. */
  trail: { sequence: number; bytes: number; unsaved: string[]; edition?: string }
  /** The hash of a file on a mail board as it was last sent, by its path. */
  posted: string
  /** No copy of a redacted record's text is left in this home, by its id. */
  scrubbed: boolean
  /** The operator has answered an offer of `crewmesh` alone, and is not asked again. */
  offered: boolean
}

/** Facts that concern this station alone and never replicate. */
export class LocalStore extends EventEmitter<{ put: [topic: string] }> {
  readonly #store: Store

  constructor(store: Store) {
    super()
    this.#store = store
  }

  get<Topic extends keyof Topics>(topic: Topic, key: string): Topics[Topic] | undefined {
    const stored = this.#store.get(`${topic}/${key}`)
    return stored && parse(stored)
  }

  async all<Topic extends keyof Topics>(topic: Topic): Promise<Topics[Topic][]> {
    return (await scanAll(this.#store, startingWith(`${topic}/`))).map(([, stored]) => parse(stored))
  }

  async put<Topic extends keyof Topics>(topic: Topic, key: string, note: Topics[Topic]): Promise<void> {
    await this.#store.write([[`${topic}/${key}`, Buffer.from(JSON.stringify(note))]], { sync: true })
    this.emit('put', topic)
  }
}

const parse = (stored: Uint8Array) => JSON.parse(asBuffer(stored).toString())
