import type { Entry } from '../log/entry.ts'
import { startingWith } from '../log/store.ts'
import type { Files } from './files.ts'
import { kinds } from './kinds.ts'

/** Records that name a blob and have not been dealt with. Saved with the views, so a restart picks them up. */
export class Errands {
  readonly pending = new Set<string>()
  readonly #files: Files

  constructor(files: Files) {
    this.#files = files
  }

  async load(): Promise<void> {
    for (const [, id] of await this.#files.table.scan<string>(startingWith('errand/'))) this.pending.add(id)
  }

  apply(entry: Entry): void {
    if (!blobIn(entry)) return
    this.pending.add(entry.id)
    this.#files.table.put(`errand/${entry.id}`, entry.id)
  }

  settle(id: string): void {
    this.pending.delete(id)
    this.#files.table.delete(`errand/${id}`)
  }
}

export const blobIn = (entry: Entry) =>
  kinds.reportClosed.of(entry)?.blob ??
  kinds.summons.of(entry)?.code?.pack ??
  kinds.codeSent.of(entry)?.pack ??
  kinds.ending.of(entry)?.change?.pack
