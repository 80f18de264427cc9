import type { Entry } from '../../log/entry.ts'
import { kinds } from '../kernel/kinds.ts'
import { operator } from '../kernel/names.ts'
import type { RecordIndex } from '../kernel/record-index.ts'
import type { View } from '../kernel/view.ts'

/** What people have told agents about how to work on a project. */
export class Instructions implements View {
  readonly reads = [kinds.instructions]
  readonly #index: RecordIndex

  constructor(index: RecordIndex) {
    this.#index = index
  }

  apply(entry: Entry): void {
    const facts = kinds.instructions.of(entry)
    if (facts && entry.actor === operator)
      this.#index.keepLatest(`instructions/${facts.project?.id ?? ''}`, entry.station, entry)
  }

  /** The latest instructions from a trusted station, for one project or, without one, for every project. */
  latest(project: string | undefined, trusts: (station: string) => boolean): Entry | undefined {
    const latest = this.#index
      .latest(`instructions/${project ?? ''}`)
      .findLast(({ station }) => trusts(station))
    return latest?.text ? latest : undefined
  }
}
