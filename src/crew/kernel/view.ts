import type { Entry } from '../../log/entry.ts'

/**
 * State that is computed from the log. A view must come out the same in whatever order its records arrive. It is
 * listed once, in `crew.ts`.
 */
export interface View {
  /** The kinds of record that it is given. It sees no others. */
  readonly reads: readonly { code: number }[]
  /** Takes in a new record, whether or not that counts. What it puts in the table is saved for it. */
  apply(entry: Entry): void
  /** Called after the last record of each run, for a view that writes one row for the whole run. */
  endRun?(): void
  /** At the start, reads from the table whatever the view keeps in memory. */
  load?(): Promise<void>
  /** The membership has changed. These records have begun or ceased to count, and there may be none. */
  recount?(entries: Entry[]): void
  /** This record's text has been erased or restored. */
  refresh?(entry: Entry): void
}
