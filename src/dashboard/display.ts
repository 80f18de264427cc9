import { limits } from '../base/limits.ts'

export interface Size {
  columns: number
  rows: number
}

/**
 * Paints a frame when asked to or when the terminal is resized. Only the rows that have changed are written,
 * because clearing the screen would flicker. Each row must fit the width and close the styles that it opens.
 */
export class Display {
  readonly #frame: (size: Size) => string[]
  #painted: string[] = []
  #timer: NodeJS.Timeout | undefined
  #notBefore = 0
  #isClosed = false

  constructor(frame: (size: Size) => string[]) {
    this.#frame = frame
    process.stdout.on('resize', this.#repaint)
  }

  /** Schedules a frame. Calls within `limits.frameGapMs` of the last frame share the next one. */
  readonly refresh = (): void => {
    if (!this.#isClosed)
      this.#timer ??= setTimeout(this.#paint, Math.max(0, this.#notBefore - performance.now()))
  }

  close(): void {
    this.#isClosed = true
    clearTimeout(this.#timer)
    process.stdout.off('resize', this.#repaint)
  }

  readonly #repaint = (): void => {
    this.#painted = []
    this.refresh()
  }

  readonly #paint = (): void => {
    const size = { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 }
    // Trailing spaces would be copied along with any text that the user selects.
    const rows = this.#frame(size).map((row) => row.trimEnd())
    const changes = rows.map((text, at) =>
      text === this.#painted[at] ? '' : `\x1b[${at + 1};1H\x1b[2K${text}`,
    )
    process.stdout.write(changes.join(''))
    this.#painted = rows
    this.#timer = undefined
    this.#notBefore = performance.now() + limits.frameGapMs
  }
}
