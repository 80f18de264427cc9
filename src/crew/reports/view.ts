import type { Entry } from '../../log/entry.ts'
import type { Addressed } from '../kernel/kinds.ts'
import { type FactsOf, kinds } from '../kernel/kinds.ts'
import type { RecordIndex } from '../kernel/record-index.ts'
import type { View } from '../kernel/view.ts'

export interface Report extends Addressed {
  id: string
  opened: Entry
  /** Undefined while it is being written. */
  closed: FactsOf<typeof kinds.reportClosed> | undefined
}

/** Every report, from the records that open and close it. The content is in a blob, not in the log. */
export class Reports implements View {
  readonly reads = [kinds.reportOpened, kinds.reportClosed]
  readonly #index: RecordIndex

  constructor(index: RecordIndex) {
    this.#index = index
  }

  apply(entry: Entry): void {
    if (kinds.reportOpened.of(entry)) this.#index.addToList('reports', entry)
    const closed = kinds.reportClosed.of(entry)
    if (closed) this.#index.addToGroup(`report/${closed.report}`, entry)
  }

  get(id: string): Report | undefined {
    const opened = this.#index.archive.entry(id)
    const addressed = kinds.reportOpened.of(opened)
    if (!opened || !addressed || !this.#index.counts(opened)) return undefined
    const closings = kinds.reportClosed.among(this.#index.group(`report/${id}`))
    const closed = closings.find(({ entry }) => entry.station === opened.station)?.facts
    return { ...addressed, id, opened, closed }
  }

  async list(limit?: number): Promise<Report[]> {
    return (await this.#index.list('reports', limit)).flatMap((id) => this.get(id) ?? [])
  }
}
