import type { Span } from '../output/model/lines.ts'
import type { Key } from './keyboard.ts'
import { charactersOf, fitting } from './rows.ts'

/**
 * How many code units on each side of the cursor are split into characters. It is enough to fill any
 * terminal's row, and spares segmenting a huge paste at each key.
 */
const segmentedLength = 1000

/** One line of typing, with the usual editing keys. */
export class Prompt {
  #before = ''
  #after = ''

  get text(): string {
    return this.#before + this.#after
  }

  set text(text: string) {
    this.#before = text
    this.#after = ''
  }

  edit({ name, text }: Key): void {
    const [before, after] = [this.#before, this.#after]
    const previous = charactersOf(before.slice(-segmentedLength)).at(-1) ?? ''
    const next = charactersOf(after.slice(0, segmentedLength))[0] ?? ''
    const shortened = before.slice(0, before.length - previous.length)
    const edits: Record<string, [before: string, after: string]> = {
      backspace: [shortened, after],
      delete: [before, after.slice(next.length)],
      left: [shortened, previous + after],
      right: [before + next, after.slice(next.length)],
      home: ['', before + after],
      'ctrl-a': ['', before + after],
      end: [before + after, ''],
      'ctrl-e': [before + after, ''],
      'ctrl-u': ['', after],
      'ctrl-k': [before, ''],
      'ctrl-w': [before.slice(0, before.trimEnd().lastIndexOf(' ') + 1), after],
    }
    ;[this.#before, this.#after] = edits[name] ?? [before + text, after]
  }

  /** The part of the line around the cursor, with the cursor shown in inverse. */
  view(columns: number): Span[] {
    const shown = (text: string) => charactersOf(text.replaceAll('\n', '↵'))
    const before = fitting(shown(this.#before.slice(-segmentedLength)).reverse(), columns - 3).reverse()
    const [under = ' ', ...after] = shown(this.#after.slice(0, segmentedLength))
    return [before.join(''), { text: under, style: 'inverse' }, after.join('')]
  }
}
