import type { Entry } from '../log/entry.ts'
import { Backlog } from './backlog.ts'
import { kinds } from './kinds.ts'

/** Records that name a blob which may have to be fetched. */
export class Errands extends Backlog {
  apply(entry: Entry): void {
    if (blobIn(entry)) this.add(entry.id)
  }
}

export const blobIn = (entry: Entry) =>
  kinds.reportClosed.of(entry)?.blob ??
  kinds.summons.of(entry)?.code?.pack ??
  kinds.codeSent.of(entry)?.pack ??
  kinds.ending.of(entry)?.change?.pack
