import type { Entry } from '../../log/entry.ts'
import { kinds } from '../kernel/kinds.ts'
import { Backlog } from '../kernel/pending-set.ts'
import type { Files } from '../kernel/record-index.ts'

/** Records that name a blob which may have to be fetched. */
export class Errands extends Backlog {
  readonly #files: Files

  constructor(files: Files) {
    super(files.table, 'errand')
    this.#files = files
  }

  apply(entry: Entry): void {
    const blob = blobIn(entry)
    if (!blob) return
    this.add(entry.id)
    this.#files.file(`blob/${blob.hash}`, entry)
  }

  naming(hash: string): Entry[] {
    return this.#files.unfiltered(`blob/${hash}`)
  }
}

export const blobIn = (entry: Entry) =>
  kinds.reportClosed.of(entry)?.blob ??
  kinds.summons.of(entry)?.code?.pack ??
  kinds.codeSent.of(entry)?.pack ??
  kinds.ending.of(entry)?.change?.pack
