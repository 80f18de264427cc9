import type { Overview } from '../client/live.ts'
import { accent, faint } from '../output/model/lines.ts'
import type { Size } from './display.ts'
import { choicesIn, type OverviewRow, overviewRows } from './overview-rows.ts'
import { oneRow } from './rows.ts'

/** As much of the overview as fits, always with the chosen row. */
export function overviewView(overview: Overview, selected: string | undefined, size: Size): string[] {
  const packed = overviewRows(overview)
  const spaced = packed.flatMap((row, at): OverviewRow[] =>
    row.isHeading && at > 0 ? [{ spans: [] }, row] : [row],
  )
  const rows = spaced.length <= size.rows ? spaced : packed
  const { choices, at } = choicesIn(rows, selected)
  const chosen = rows.findIndex(({ choice }) => choice && choice === choices[at])
  const top = Math.max(0, Math.min(rows.length - size.rows, chosen - Math.floor(size.rows / 2)))
  const shown = rows.slice(top, top + size.rows).map(({ spans, isHeading }, index) => {
    const margin = top + index === chosen ? accent('❯ ') : '  '
    return oneRow(isHeading ? spans : [margin, ...spans], size.columns)
  })
  if (top + size.rows >= rows.length || size.rows < 5) return shown
  // The last row counts the rows below. A heading just above it is dropped, as it would head nothing.
  const kept = size.rows - (rows[top + size.rows - 2]?.isHeading ? 2 : 1)
  return [...shown.slice(0, kept), oneRow([faint(`↓ ${rows.length - top - kept} more rows`)], size.columns)]
}
