import { styleText } from 'node:util'
import { harmless, harmlessJson } from './harmless.ts'
import type { Line, Span } from './lines.ts'

/** Stdout or stderr. Each write resolves once it has been taken, so a slow reader paces the command. */
export class Outlet {
  readonly #name: 'stdout' | 'stderr'
  #opened: NodeJS.WriteStream | undefined
  #isMidLine = false

  constructor(name: 'stdout' | 'stderr') {
    this.#name = name
  }

  // Node takes a millisecond to open each, and most commands use only one.
  get #stream(): NodeJS.WriteStream {
    this.#opened ??= process[this.#name].on('error', () => {})
    return this.#opened
  }

  get isTerminal(): boolean {
    return this.#stream.isTTY === true
  }

  /** Writes exactly this. Losing stderr is no reason to stop a command, so only stdout fails. */
  write(data: string | Uint8Array): Promise<void> {
    if (data.length === 0) return Promise.resolve()
    this.#isMidLine = data.at(-1) !== (typeof data === 'string' ? '\n' : 10)
    return new Promise((resolve, reject) => {
      this.#stream.write(data, (error) => (error && this.#name === 'stdout' ? reject(error) : resolve()))
    })
  }

  /** Prints lines harmlessly, starting on a fresh one. */
  print(lines: Line[]): Promise<void> {
    return this.write((this.#isMidLine ? '\n' : '') + lines.map((line) => `${this.#render(line)}\n`).join(''))
  }

  json(value: unknown): Promise<void> {
    return this.write(`${harmlessJson(value)}\n`)
  }

  #render(line: Line): string {
    if (typeof line === 'string' || !('quote' in line))
      return [line]
        .flat()
        .map((span) => this.#paint(span))
        .join('')
    const margin = this.#paint({ text: line.margin, style: 'dim' })
    const text = harmless(line.quote)
    const room = this.isTerminal ? this.#stream.columns - line.margin.length : 0
    return (room > 10 ? wrapped(text, room) : [text]).map((row) => margin + row).join('\n')
  }

  #paint(span: Span): string {
    if (typeof span === 'string') return harmless(span)
    const hasColour = this.isTerminal && !process.env.NO_COLOR && process.env.TERM !== 'dumb'
    const text = harmless(span.text)
    return hasColour ? styleText(span.style, text, { validateStream: false }) : text
  }
}

/** Left to the terminal, a long line would wrap past its margin. Any character that may be wide counts as two. */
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
