import type { Line } from '../model/lines.ts'
import { harmless, harmlessJson } from './harmless.ts'
import { renderLine, terminalHasColour } from './render.ts'

const clearLine = '\r\x1b[K'
/**
 * The stream that is showing a transient line. It is shared because stdout and stderr are usually one
 * terminal.
 */
let transientOn: NodeJS.WriteStream | undefined

function clearTransient(): void {
  transientOn?.write(clearLine)
  transientOn = undefined
}

/** Stdout or stderr. Each write resolves once the stream has taken it, so a slow reader paces the command. */
export class OutputStream {
  readonly #name: 'stdout' | 'stderr'
  #opened: NodeJS.WriteStream | undefined
  #isMidLine = false

  constructor(name: 'stdout' | 'stderr') {
    this.#name = name
  }

  // The stream is opened on first use: opening takes a millisecond, and most commands use only one of the
  // two.
  get #stream(): NodeJS.WriteStream {
    this.#opened ??= process[this.#name].on('error', () => {})
    return this.#opened
  }

  get isTerminal(): boolean {
    return this.#stream.isTTY === true
  }

  /** Writes data unescaped. Only a failure on stdout rejects, since losing stderr need not stop a command. */
  write(data: string | Uint8Array): Promise<void> {
    if (data.length === 0) return Promise.resolve()
    if (transientOn && this.isTerminal) clearTransient()
    this.#isMidLine = data.at(-1) !== (typeof data === 'string' ? '\n' : 10)
    return new Promise((resolve, reject) => {
      this.#stream.write(data, (error) => (error && this.#name === 'stdout' ? reject(error) : resolve()))
    })
  }

  /** Prints lines with their control codes escaped, starting on a new line. */
  print(lines: Line[]): Promise<void> {
    return this.write((this.#isMidLine ? '\n' : '') + lines.map((line) => `${this.#render(line)}\n`).join(''))
  }

  /** On a terminal, shows a line that gives way to whatever is written next. Undefined removes it. */
  showTransient(text: string | undefined): void {
    if (text === undefined) clearTransient()
    else if (this.isTerminal && !this.#isMidLine && process.env.TERM !== 'dumb') {
      transientOn = this.#stream
      // The text is cut to the terminal's width, because a line that wrapped could not be cleared.
      transientOn.write(clearLine + harmless(text).slice(0, (transientOn.columns || 80) - 1))
    }
  }

  json(value: unknown): Promise<void> {
    return this.write(`${harmlessJson(value)}\n`)
  }

  #render(line: Line): string {
    const { isTerminal } = this
    return renderLine(line, {
      columns: isTerminal ? this.#stream.columns : 0,
      hasColour: isTerminal && terminalHasColour(),
    })
  }
}
