import { EventEmitter } from 'node:events'
import { asBuffer } from '../../base/bytes.ts'
import type { Checkout } from '../../host/code/index.ts'
import { type Store, scanAll, startingWith } from '../../log/store.ts'

/** The state needed to resume an agent's assignment after a restart. */
export interface SavedSession {
  /** The agent's own id for its conversation. */
  session?: string | undefined
  turns: number
  /** Whether a turn is running or has yet to be started. */
  isDue: boolean
  activeMs: number
  /** How many of the assignment's resets have been carried out. */
  resets: number
  chain: string
  /** Ids of mail that has been in a prompt, and is not yet marked as read. */
  offered: string[]
  /** The outcome that the agent gave when it called `finish`. */
  outcome?: 'done' | 'failed'
}

interface Topics {
  /** An invite that this station issued, by the hash of its secret. */
  invite: { admin: boolean; expires: number; by: string }
  /** Where each project was last worked on, by project id. */
  project: Checkout
  /** The checkout that an assignment or a workflow came from, by its id. */
  checkout: Checkout
  /**
   * The delivery of a branch, by the id of its assignment or workflow. Without `problem`, the branch exists.
   * An empty `problem` means that no branch was due. With `retryUntil`, delivery is retried until that time.
   */
  landing: { problem?: string; retryUntil?: number }
  /** The root of the checkout that an assignment's change was applied to, by assignment id. */
  applied: string
  session: SavedSession
  /** How far a checkout's paper trail has got, by its root. */
  trail: { sequence: number; bytes: number; unsaved: string[]; edition?: string }
  /** The hash of a mail board file's content when it was last sent, by the file's path. */
  posted: string
  /** Whether every copy of a redacted record's text has been erased from this home, by record id. */
  scrubbed: boolean
  /** Whether the operator has answered a set-up offer made by the bare `crewmesh` command, by offer. */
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

  async put<Topic extends keyof Topics>(topic: Topic, key: string, entry: Topics[Topic]): Promise<void> {
    await this.#store.write([[`${topic}/${key}`, Buffer.from(JSON.stringify(entry))]], { sync: true })
    this.emit('put', topic)
  }
}

const parse = (stored: Uint8Array) => JSON.parse(asBuffer(stored).toString())
