import { styleText } from 'node:util'
import type { Line, Span } from '../model/lines.ts'
import { harmless } from './harmless.ts'

export interface RenderOptions {
  /** The width at which quotations wrap. Zero turns wrapping off. */
  columns: number
  hasColour: boolean
}

export const terminalHasColour = (): boolean => !process.env.NO_COLOR && process.env.TERM !== 'dumb'

/** Renders a line for a terminal. All of its text is escaped first, and only then styled. */
export function renderLine(line: Line, { columns, hasColour }: RenderOptions): string {
  const paint = (span: Span) => {
    if (typeof span === 'string') return harmless(span)
    const text = harmless(span.text)
    return hasColour ? styleText(span.style, text, { validateStream: false }) : text
  }
  if (typeof line === 'string' || !('quote' in line)) return [line].flat().map(paint).join('')
  const margin = paint({ text: line.margin, style: 'dim' })
  const text = harmless(line.quote)
  const room = columns - line.margin.length
  return (room > 10 ? wrapped(text, room) : [text]).map((row) => margin + row).join('\n')
}

/**
 * Wraps text at spaces, so that each row of a quotation can get its margin. Any character that may be wide
 * counts as two columns.
 */
export function wrapped(text: string, columns: number): string[] {
  const rows = []
  let row = ''
  let width = 0
  const widthOf = (piece: string) => piece.replace(/[\u1100-\u1fff\u2070-\u{10ffff}]/gu, '..').length
  for (const word of text.replaceAll('\t', '    ').split(/(?<= )/)) {
    for (const piece of widthOf(word) > columns ? word : [word]) {
      const needed = widthOf(piece)
      if (width + needed > columns) {
        rows.push(row)
        row = ''
        width = 0
      }
      row += piece
      width += needed
    }
  }
  return [...rows, row]
}
