import { limits } from '../base/limits.ts'
import type { Line } from '../output/model/lines.ts'
import type { Size } from './display.ts'
import { spanText, wrappedRows } from './rows.ts'

/** One row of a wrapped line. `line` counts from the first line ever added, including dropped ones. */
interface Position {
  line: number
  row: number
}

/** Each line counts as this many extra characters, so that the number of empty lines is bounded too. */
const lineOverhead = 32
const pieces = new RegExp(`.{1,${limits.scrollbackLineLength}}`, 'gsu')

const isQuote = (line: Line) => typeof line !== 'string' && 'quote' in line
const costOf = (line: Line) =>
  lineOverhead + (isQuote(line) ? line.quote : [line].flat().map(spanText).join('')).length
const splitLongLine = (text: string): string[] =>
  text.length > limits.scrollbackLineLength ? (text.match(pieces) ?? []) : [text]

/** Lines to scroll through. Only those in view are ever wrapped. */
export class Scrollback {
  readonly #capacity: number
  readonly #lines: Line[] = []
  #dropped = 0
  #cost = 0
  /** The first row in view. Undefined while the view follows the end. */
  #top: Position | undefined
  #size: Size = { columns: 80, rows: 20 }

  /**
   * A `live` scrollback follows its end, and drops old lines when it is full. A `document` opens at its start
   * and keeps everything.
   */
  constructor(kind: 'live' | 'document') {
    this.#capacity = kind === 'live' ? limits.scrollbackCharacters : Number.POSITIVE_INFINITY
    if (kind === 'document') this.toStart()
  }

  get isEmpty(): boolean {
    return this.#lines.length === 0
  }

  get cost(): number {
    return this.#cost
  }

  /** The first line in view, if there is more below the view. */
  get position(): { line: number; of: number } | undefined {
    const top = this.#pinnedTop()
    return top && { line: top.line + 1, of: this.#dropped + this.#lines.length }
  }

  add(lines: Line[]): void {
    for (const line of lines) {
      const parts: Line[] = isQuote(line)
        ? splitLongLine(line.quote).map((quote) => ({ ...line, quote }))
        : [line]
      for (const part of parts) {
        this.#lines.push(part)
        this.#cost += costOf(part)
      }
    }
    let excess = 0
    while (this.#cost > this.#capacity) this.#cost -= costOf(this.#lines[excess++] ?? '')
    this.#lines.splice(0, excess)
    this.#dropped += excess
  }

  /** Appends text, continuing the last line. That line is passed to `style` again, with its new text. */
  write(text: string, style: (line: string) => Line): void {
    if (text === '') return
    const last = this.#lines.pop()
    if (last !== undefined) this.#cost -= costOf(last)
    const start = last === undefined || isQuote(last) ? '' : [last].flat().map(spanText).join('')
    this.add(`${start}${text}`.split('\n').flatMap(splitLongLine).map(style))
  }

  view(size: Size): string[] {
    this.#size = size
    const top = this.#pinnedTop() ?? this.#lastTop()
    const rows = this.#rowsOf(top.line).slice(top.row)
    for (let line = top.line + 1; rows.length < size.rows && line <= this.#lastLine; line++)
      rows.push(...this.#rowsOf(line))
    return rows.slice(0, size.rows)
  }

  scroll(rows: number): void {
    this.#top = this.#moved(this.#pinnedTop() ?? this.#lastTop(), rows)
    this.#top = this.#pinnedTop()
  }

  page(direction: 1 | -1): void {
    this.scroll(direction * Math.max(1, this.#size.rows - 1))
  }

  toStart(): void {
    this.#top = { line: 0, row: 0 }
  }

  toEnd(): void {
    this.#top = undefined
  }

  get #lastLine(): number {
    return this.#dropped + this.#lines.length - 1
  }

  #rowsOf(line: number): string[] {
    return wrappedRows(this.#lines[line - this.#dropped] ?? '', this.#size.columns)
  }

  #lastTop(): Position {
    const line = Math.max(0, this.#lastLine)
    return this.#moved({ line, row: this.#rowsOf(line).length - 1 }, 1 - this.#size.rows)
  }

  #pinnedTop(): Position | undefined {
    if (!this.#top) return undefined
    const top = this.#top.line < this.#dropped ? { line: this.#dropped, row: 0 } : this.#top
    const last = this.#lastTop()
    return (top.line - last.line || top.row - last.row) < 0 ? top : undefined
  }

  #moved(from: Position, rows: number): Position {
    let { line } = from
    let row = from.row + rows
    while (row < 0 && line > this.#dropped) row += this.#rowsOf(--line).length
    while (line < this.#lastLine && row >= this.#rowsOf(line).length) row -= this.#rowsOf(line++).length
    return { line, row: Math.max(0, row) }
  }
}
