import { IsolatingEmitter } from '../../base/events.ts'
import type { Archive, Run } from '../../log/archive.ts'
import type { Entry } from '../../log/entry.ts'
import type { Views } from '../../log/projection.ts'
import type { Segment } from '../../log/segment.ts'
import type { Table } from '../../log/table.ts'
import { recounted } from './exclusions.ts'
import { kinds } from './kinds.ts'
import { RecordIndex } from './record-index.ts'
import type { View } from './view.ts'

interface ViewEvents {
  /** The views now include this run of segments. */
  changed: [run: Run]
  /** Like `changed`, but skips runs of only messages and receipts, which most listeners do not need. */
  records: [run: Run]
  /** Who is in the crew, or where they listen, has changed. */
  roster: []
}

/** The view that decides which records count in all the others. */
interface RosterView {
  readonly excluded: ReadonlyMap<number, number>
  counts(entry: Entry): boolean
  noteRunOf(station: string): void
  takeChange(): boolean
}

/** Hands each record to the views that read its kind, and tells listeners afterwards. */
export abstract class ViewSet extends IsolatingEmitter<ViewEvents> implements Views {
  abstract readonly roster: RosterView
  /** This station's id. */
  readonly self: string
  readonly archive: Archive
  protected readonly index: RecordIndex
  readonly #views: View[] = []
  readonly #readers = new Map<number, View[]>()
  #lastRun = { changedRoster: false, hadRecords: false }

  constructor(table: Table, archive: Archive, self: string) {
    super()
    this.setMaxListeners(0)
    this.self = self
    this.archive = archive
    this.index = new RecordIndex(table, archive, (entry) => this.roster.counts(entry))
  }

  /** Views are called in the order in which they are added. */
  protected add<V extends View>(view: V): V {
    this.#views.push(view)
    for (const { code } of view.reads) this.#readers.set(code, [...this.#readersOf(code), view])
    return view
  }

  async load(): Promise<void> {
    for (const view of this.#views) await view.load?.()
  }

  apply({ segments }: Run): void {
    this.roster.noteRunOf(segments[0]?.station ?? '')
    let hadRecords = false
    for (const { entries } of segments) {
      for (const entry of entries) {
        const { kind } = entry.record
        hadRecords ||= kind !== kinds.message.code && kind !== kinds.receipt.code
        for (const view of this.#readersOf(kind)) view.apply(entry)
      }
    }
    for (const view of this.#views) view.endRun?.()
    const changedRoster = this.roster.takeChange()
    if (changedRoster) this.#recount()
    this.#lastRun = { changedRoster, hadRecords }
  }

  announce(run: Run): void {
    const { changedRoster, hadRecords } = this.#lastRun
    if (changedRoster) this.notify('roster')
    if (changedRoster || hadRecords) this.notify('records', run)
    this.notify('changed', run)
  }

  refresh({ entries }: Segment): void {
    for (const entry of entries) for (const view of this.#readersOf(entry.record.kind)) view.refresh?.(entry)
  }

  #recount(): void {
    const affected = new Map(this.#views.filter((view) => view.recount).map((view) => [view, [] as Entry[]]))
    for (const entry of recounted(this.index, this.roster.excluded))
      for (const view of this.#readersOf(entry.record.kind)) affected.get(view)?.push(entry)
    for (const [view, entries] of affected) view.recount?.(entries)
  }

  #readersOf(code: number): View[] {
    return this.#readers.get(code) ?? []
  }
}
