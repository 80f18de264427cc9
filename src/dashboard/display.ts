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

/**
 * Draws frames, only when asked to or resized. Ink hands over each whole frame, and the rows that have changed are
 * put in their places: its own painting of a full screen flickers, and erases the shell's scrollback.
 */
export class Display {
  readonly #frame: (size: Size) => string[]
  readonly #canvas = new Writable({
    write: (chunk, _encoding, done) => {
      this.#paint(String(chunk).split('\n'))
      done()
    },
  })
  #painted: string[] = []
  #ink: Instance | undefined
  #timer: NodeJS.Timeout | undefined
  #notBefore = 0
  #isClosed = false

  constructor(frame: (size: Size) => string[]) {
    this.#frame = frame
    process.stdout.on('resize', this.#repaint)
  }

  readonly refresh = (): void => {
    if (!this.#isClosed)
      this.#timer ??= setTimeout(this.#draw, Math.max(0, this.#notBefore - performance.now()))
  }

  close(): void {
    this.#isClosed = true
    clearTimeout(this.#timer)
    process.stdout.off('resize', this.#repaint)
    this.#ink?.unmount()
  }

  readonly #repaint = (): void => {
    this.#painted = []
    this.refresh()
  }

  readonly #draw = (): void => {
    const size = { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 }
    const stdout = Object.assign(this.#canvas, size) as NodeJS.WriteStream
    const tree = createElement(Box, { flexDirection: 'column' }, this.#frame(size).map(row))
    // `debug` is what has Ink write whole frames.
    const options = { stdout, debug: true, patchConsole: false, isScreenReaderEnabled: false }
    if (this.#ink) this.#ink.rerender(tree)
    else this.#ink = render(tree, options)
    this.#timer = undefined
    this.#notBefore = performance.now() + limits.frameGapMs
  }

  #paint(rows: string[]): void {
    if (this.#isClosed) return
    const changes = rows.map((text, at) =>
      text === this.#painted[at] ? '' : `\x1b[${at + 1};1H\x1b[2K${text}`,
    )
    this.#painted = rows
    process.stdout.write(changes.join(''))
  }
}
