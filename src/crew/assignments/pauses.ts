import { type Entry, inLogOrder } from '../../log/entry.ts'
import { type FactsOf, kinds, type TypedEntry } from '../kernel/kinds.ts'
import { operator } from '../kernel/names.ts'
import type { RecordIndex } from '../kernel/record-index.ts'
import type { View } from '../kernel/view.ts'
import type { Assignment } from './assignment.ts'

/** The scope of a pause that covers the whole crew. */
export const wholeCrewScope = ''

/** What people have told agents with `shutup` and `resume`. */
export class Pauses implements View {
  readonly reads = [kinds.pause]
  readonly #index: RecordIndex

  constructor(index: RecordIndex) {
    this.#index = index
  }

  apply(entry: Entry): void {
    if (entry.actor !== operator) return
    const pause = kinds.pause.of(entry)
    if (pause) this.#index.keepLatest(`pause/${pause.scope}`, entry.station, entry)
  }

  /** Each station's latest `shutup` or `resume` in each scope that covers an assignment, oldest first. */
  on({ id, piece }: Assignment): TypedEntry<FactsOf<typeof kinds.pause>>[] {
    const entries = [wholeCrewScope, piece.origin, id].flatMap((scope) =>
      this.#index.latest(`pause/${scope}`),
    )
    return kinds.pause.among(entries.sort(inLogOrder))
  }

  /** Whether the latest crew-wide `shutup` or `resume` was a `shutup`. */
  get isCrewPaused(): boolean {
    return kinds.pause.among(this.#index.latest(`pause/${wholeCrewScope}`)).at(-1)?.facts.paused ?? false
  }
}
