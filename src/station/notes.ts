import { asBuffer } from '../base/bytes.ts'
import type { Checkout } from '../host/code/index.ts'
import { type Store, scanAll, startingWith } from '../log/store.ts'

interface Topics {
  /** By the hash of its secret. */
  invite: { admin: boolean; expires: number }
  /** Where each project was last worked on, by project id. */
  project: Checkout
  /** Where an assignment was summoned from, by assignment id. */
  checkout: Checkout
  /** What became of an assignment's change here, by assignment id. With no `problem`, not even '', it has a branch. */
  landing: { problem?: string }
}

/** Facts that concern this station alone and never replicate. */
export class Notes {
  readonly #store: Store

  constructor(store: Store) {
    this.#store = store
  }

  get<Topic extends keyof Topics>(topic: Topic, key: string): Topics[Topic] | undefined {
    const stored = this.#store.get(`${topic}/${key}`)
    return stored && parse(stored)
  }

  async all<Topic extends keyof Topics>(topic: Topic): Promise<Topics[Topic][]> {
    return (await scanAll(this.#store, startingWith(`${topic}/`))).map(([, stored]) => parse(stored))
  }

  put<Topic extends keyof Topics>(topic: Topic, key: string, note: Topics[Topic]): Promise<void> {
    return this.#store.write([[`${topic}/${key}`, Buffer.from(JSON.stringify(note))]], { sync: true })
  }
}

const parse = (stored: Uint8Array) => JSON.parse(asBuffer(stored).toString())
