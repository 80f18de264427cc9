import { Writable } from 'node:stream'
import { Box, type Instance, render, Transform } from 'ink'
import { createElement } from 'react'
import { limits } from '../base/limits.ts'

export interface Size {
  columns: number
  rows: number
}

// Ink keeps for ever each text that it has measured. These rows already fit, so it measures only a space.
const row = (text: string, key: number) => createElement(Transform, { key, transform: () => text }, ' ')

/** Draws frames with Ink, only when asked to or resized. */
export class Display {
  readonly #frame: (size: Size) => string[]
  #ink: Instance | undefined
  #timer: NodeJS.Timeout | undefined
  #notBefore = 0
  #isClosed = false

  constructor(frame: (size: Size) => string[]) {
    this.#frame = frame
    process.stdout.on('resize', this.#startAfresh)
  }

  readonly refresh = (): void => {
    if (!this.#isClosed)
      this.#timer ??= setTimeout(this.#draw, Math.max(0, this.#notBefore - performance.now()))
  }

  close(): void {
    this.#isClosed = true
    clearTimeout(this.#timer)
    process.stdout.off('resize', this.#startAfresh)
    this.#ink?.unmount()
  }

  /** Ink draws relative to its last frame, which a resize has scrambled. */
  readonly #startAfresh = (): void => {
    this.#ink?.unmount()
    this.#ink = undefined
    this.refresh()
  }

  readonly #draw = (): void => {
    const { columns, rows } = process.stdout
    // Ink leaves the cursor on a row of its own, and erasing to the end of a full row would take its last character.
    const size = { columns: Math.max(1, (columns || 80) - 1), rows: Math.max(1, (rows || 24) - 1) }
    const tree = createElement(Box, { flexDirection: 'column' }, this.#frame(size).map(row))
    if (this.#ink) this.#ink.rerender(tree)
    else {
      process.stdout.write('\x1b[2J\x1b[H')
      const options = { patchConsole: false, exitOnCtrlC: false, incrementalRendering: true }
      this.#ink = render(tree, { ...options, stdout: heightless(size.columns) })
    }
    this.#timer = undefined
    this.#notBefore = performance.now() + limits.frameGapMs
  }
}

/** Told that a frame no longer fits, Ink would erase the shell's scrollback. So it is not told the height. */
function heightless(columns: number): NodeJS.WriteStream {
  const stream = new Writable({
    write(chunk, _encoding, done) {
      process.stdout.write(chunk)
      done()
    },
  })
  return Object.assign(stream, { columns }) as NodeJS.WriteStream
}
