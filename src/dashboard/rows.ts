import stringWidth from 'string-width'
import wrapAnsi from 'wrap-ansi'
import type { Line, Span } from '../output/model/lines.ts'
import { harmless } from '../output/terminal/harmless.ts'
import { renderLine, terminalHasColour } from '../output/terminal/render.ts'

// Turns lines into rows that hold no raw control codes and are no wider than the terminal.

const graphemes = new Intl.Segmenter()
const hasColour = terminalHasColour()

export const spanText = (span: Span): string => (typeof span === 'string' ? span : span.text)
const withText = (span: Span, text: string): Span => (typeof span === 'string' ? text : { ...span, text })
const printable = (text: string) => harmless(text).replaceAll('\t', '    ')

export const charactersOf = (text: string): string[] =>
  Array.from(graphemes.segment(text), (one) => one.segment)

export const widthOf = (spans: Span[]): number => stringWidth(printable(spans.map(spanText).join('')))

/** The longest run of characters, from the first, that fits in `columns`. */
export function fitting(characters: string[], columns: number): string[] {
  let room = columns
  const firstOver = characters.findIndex((character) => {
    room -= widthOf([character])
    return room < 0
  })
  return firstOver < 0 ? characters : characters.slice(0, firstOver)
}

/** Cuts spans to fit `columns`, ending in an ellipsis if anything was cut. */
export function clipped(spans: Span[], columns: number): Span[] {
  // Huge text is cut before it is measured. Hardly any text needs more than 8 code units for a column.
  const starts = spans.map((span) => withText(span, printable(spanText(span).slice(0, columns * 8))))
  if (widthOf(starts) <= columns) return starts
  const kept: Span[] = []
  let room = columns - 1
  for (const span of starts) {
    if (widthOf([span]) > room)
      return [...kept, withText(span, `${fitting(charactersOf(spanText(span)), room).join('')}…`)]
    kept.push(span)
    room -= widthOf([span])
  }
  return kept
}

export const oneRow = (spans: Span[], columns: number): string =>
  renderLine(clipped(spans, columns), { columns, hasColour })

export const wrappedRows = (line: Line, columns: number): string[] =>
  renderLine(line, { columns, hasColour })
    .replaceAll('\t', '    ')
    .split('\n')
    .flatMap((row) =>
      stringWidth(row) <= columns ? row : wrapAnsi(row, columns, { hard: true, trim: false }).split('\n'),
    )

/** Aligns cells in columns. Every cell but the last of its row is clipped to `widest`. */
export function inColumns(rows: Span[][], widest: number): Span[][] {
  const cells = rows.map((row) =>
    row.map((cell, column) => (column < row.length - 1 ? clipped([cell], widest) : [cell])),
  )
  const widths = (cells[0] ?? [])
    .slice(0, -1)
    .map((_, column) => Math.max(...cells.map((row) => widthOf(row[column] ?? []))))
  return cells.map((row) =>
    row.flatMap((cell, column) => {
      const width = widths[column]
      return width ? [...cell, ' '.repeat(width - widthOf(cell) + 2)] : cell
    }),
  )
}
