import type { Line } from '../model/lines.ts'
import { harmless, harmlessJson } from './harmless.ts'
import { renderLine, terminalHasColour } from './render.ts'

const clearLine = '\r\x1b[K'
/** Shared, since stdout and stderr are mostly one terminal. */
let transientOn: NodeJS.WriteStream | undefined

function clearTransient(): void {
  transientOn?.write(clearLine)
  transientOn = undefined
}

/** Stdout or stderr. Each write resolves once it has been taken, so a slow reader paces the command. */
export class OutputStream {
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
    if (transientOn && this.isTerminal) clearTransient()
    this.#isMidLine = data.at(-1) !== (typeof data === 'string' ? '\n' : 10)
    return new Promise((resolve, reject) => {
      this.#stream.write(data, (error) => (error && this.#name === 'stdout' ? reject(error) : resolve()))
    })
  }

  /** Prints lines harmlessly, starting on a fresh one. */
  print(lines: Line[]): Promise<void> {
    return this.write((this.#isMidLine ? '\n' : '') + lines.map((line) => `${this.#render(line)}\n`).join(''))
  }

  /** On a terminal, shows a line that gives way to whatever is written next. Undefined removes it. */
  showTransient(text: string | undefined): void {
    if (text === undefined) clearTransient()
    else if (this.isTerminal && !this.#isMidLine && process.env.TERM !== 'dumb') {
      transientOn = this.#stream
      // A line that wrapped could not be wiped.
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
