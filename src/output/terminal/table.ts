import { faint, type Line, type Span } from '../model/lines.ts'
import { type Block, type Columns, tableOf } from '../model/table.ts'
import { harmless } from './harmless.ts'

const cellText = (cell: Span) => harmless(typeof cell === 'string' ? cell : cell.text).replaceAll('\t', ' ')

/** Rows in aligned columns. */
export async function aligned(rows: Span[][]): Promise<Line[]> {
  const texts = rows.map((row) => row.map(cellText))
  // string-width is loaded only for non-ASCII text: its tables take longer to load than most commands take to
  // run.
  const widthOf = texts.flat().some((text) => /[^ -~]/.test(text))
    ? (await import('string-width')).default
    : (text: string) => text.length
  const widths: number[] = []
  for (const row of texts)
    for (const [column, text] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(text))

  return rows.map((row) =>
    row.slice(0, row.findLastIndex(cellText) + 1).flatMap((cell, column, shown) => {
      const text = cellText(cell)
      const gap = column === shown.length - 1 ? 0 : (widths[column] ?? 0) - widthOf(text) + 2
      return [typeof cell === 'string' ? text : { ...cell, text }, ' '.repeat(gap)]
    }),
  )
}

export const table = <Row>(rows: Row[], columns: Columns<Row>): Promise<Line[]> =>
  aligned(tableOf(rows, columns).cells)

/** Turns each table among the blocks into aligned lines. */
export async function layOut(blocks: Block[]): Promise<Line[]> {
  const lines = blocks.map((block) =>
    typeof block !== 'string' && 'cells' in block ? aligned(block.cells) : [block],
  )
  return (await Promise.all(lines)).flat()
}

/** A label and its value on each line, leaving out those that have none. */
export const fields = (values: Record<string, Span | null>): Promise<Line[]> =>
  aligned(Object.entries(values).flatMap(([label, value]) => (value ? [[faint(label), value]] : [])))
