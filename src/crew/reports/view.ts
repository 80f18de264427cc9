import type { Entry } from '../../log/entry.ts'
import { type FactsOf, kinds } from '../kernel/kinds.ts'
import type { Files } from '../kernel/record-index.ts'
import type { Addressed } from '../mail/recipients.ts'

export interface Report extends Addressed {
  id: string
  opened: Entry
  /** Undefined while it is being written. */
  closed: FactsOf<typeof kinds.reportClosed> | undefined
}

export class Reports {
  readonly #files: Files

  constructor(files: Files) {
    this.#files = files
  }

  apply(entry: Entry): void {
    if (kinds.reportOpened.of(entry)) this.#files.shelve('reports', entry)
    const closed = kinds.reportClosed.of(entry)
    if (closed) this.#files.file(`report/${closed.report}`, entry)
  }

  get(id: string): Report | undefined {
    const opened = this.#files.archive.entry(id)
    const addressed = kinds.reportOpened.of(opened)
    if (!opened || !addressed || !this.#files.counts(opened)) return undefined
    const closings = kinds.reportClosed.among(this.#files.dossier(`report/${id}`))
    const closed = closings.find(({ entry }) => entry.station === opened.station)?.facts
    return { ...addressed, id, opened, closed }
  }

  async list(limit?: number): Promise<Report[]> {
    return (await this.#files.shelf('reports', limit)).flatMap((id) => this.get(id) ?? [])
  }
}
