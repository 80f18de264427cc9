import { limits } from '../base/limits.ts'
import { accent, bad, caution, type Line, type Span, strong } from '../output/model/lines.ts'
import { eventLines } from '../output/model/records.ts'
import { harmlessStream } from '../output/terminal/harmless.ts'
import type { Feed } from './pane.ts'

/** A line's style, keyed by the mark that a station puts before a tool call, a message or a notice. */
const markStyles: Record<string, (text: string) => Span> = {
  '● ': accent,
  '✗ ': bad,
  '✉ ': strong,
  '? ': caution,
  '■ ': caution,
}
const screenLine = (text: string): Line => markStyles[text.slice(0, 2)]?.(text) ?? text

export const screenFeed =
  (id: string): Feed =>
  (crew) => {
    const stream = crew.screen({ name: id, follow: true })
    return {
      stream,
      async *fill(text) {
        for await (const piece of harmlessStream(stream)) yield text.write(piece, screenLine)
      },
    }
  }

export const logFeed: Feed = (crew) => {
  const stream = crew.followHistory({ allProjects: true, limit: limits.logEvents })
  return {
    stream,
    async *fill(text) {
      for await (const event of stream) yield text.add(eventLines(event))
    },
  }
}
