import { faint, type Line, type Span } from './lines.ts'

/** Rows of cells, with the headings first. Whatever displays the table decides the widths of its columns. */
export interface TableBlock {
  cells: Span[][]
}

/** One part of an output that mixes lines and tables. */
export type Block = Line | TableBlock

/** Maps each column's heading to a function that gives a row's cell. */
export type Columns<Row> = Record<string, (row: Row) => Span | null>

/** Builds a table, leaving out any column that is empty in every row. */
export function tableOf<Row>(rows: Row[], columns: Columns<Row>): TableBlock {
  const filled = Object.entries(columns).filter(([, cell]) => rows.some(cell))
  return {
    cells: [
      filled.map(([heading]) => faint(heading.toUpperCase())),
      ...rows.map((row) => filled.map(([, cell]) => cell(row) ?? '')),
    ],
  }
}

/** The start of a text, to fit a cell. */
export function excerpt(text: string): string {
  const [start = ''] = text.trim().match(/^.{0,48}/u) ?? []
  return start === text.trim() ? start : `${start}...`
}
