import type { Entry } from '../../log/entry.ts'
import { kinds } from '../kernel/kinds.ts'
import { PendingSet } from '../kernel/pending-set.ts'
import type { RecordIndex } from '../kernel/record-index.ts'
import type { View } from '../kernel/view.ts'

/**
 * Indexes the records that refer to blobs. The pending ones have a blob that may still have to be fetched.
 */
export class BlobReferences extends PendingSet implements View {
  readonly reads = [kinds.reportClosed, kinds.summons, kinds.codeSent, kinds.ending]
  readonly #index: RecordIndex

  constructor(index: RecordIndex) {
    super(index.table, 'errand')
    this.#index = index
  }

  apply(entry: Entry): void {
    const blob = blobIn(entry)
    if (!blob) return
    this.add(entry.id)
    this.#index.addToGroup(`blob/${blob.hash}`, entry)
  }

  recordsFor(hash: string): Entry[] {
    return this.#index.unfilteredGroup(`blob/${hash}`)
  }
}

export const blobIn = (entry: Entry) =>
  kinds.reportClosed.of(entry)?.blob ??
  kinds.summons.of(entry)?.code?.pack ??
  kinds.codeSent.of(entry)?.pack ??
  kinds.ending.of(entry)?.change?.pack
