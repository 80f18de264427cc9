import type { Entry } from '../../log/entry.ts'

/**
 * State that is computed from the log. A view must come out the same in whatever order its records arrive. It
 * is listed once, in `crew.ts`.
 */
export interface View {
  /** The kinds of record that it is given. It sees no others. */
  readonly reads: readonly { code: number }[]
  /** Takes in a new record, even one that does not count. Rows that it puts in the table are saved for it. */
  apply(entry: Entry): void
  /** Called after a batch of records that arrived together, for a view that writes one row for the whole batch. */
  endRun?(): void
  /** At the start, reads from the table whatever the view keeps in memory. */
  load?(): Promise<void>
  /** Called when the roster changes, with the records, if any, that have begun or ceased to count. */
  recount?(entries: Entry[]): void
  /** Called when a record's text is erased, or arrives after the record itself. */
  refresh?(entry: Entry): void
}
