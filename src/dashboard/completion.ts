import { accent, faint, type Span } from '../output/model/lines.ts'
import { commands, usageOf } from './slash-commands.ts'
import type { Seat } from './state.ts'

/** What the last word of a command could become. */
function candidatesFor({ prompt, link: { overview } }: Seat): string[] {
  const [name = '', argument, ...more] = prompt.text.toLowerCase().split(/ +/)
  if (argument === undefined)
    return Object.keys(commands)
      .map((command) => `/${command}`)
      .filter((command) => command.startsWith(name))
  const words = more.length === 0 && overview ? commands[name.slice(1)]?.completions?.(overview) : []
  return [...new Set(words)].filter((word) => word.startsWith(argument))
}

const lastWord = (text: string) => text.slice(text.lastIndexOf(' ') + 1)

/** Finishes the word if only one fits. Otherwise each call puts in the next that does. */
export function complete(seat: Seat, step: 1 | -1): void {
  const { prompt } = seat
  const words = seat.completing ?? candidatesFor(seat)
  const typed = lastWord(prompt.text)
  const at = words.indexOf(typed)
  const word = words.at(at < 0 ? Math.min(0, step) : (at + step) % words.length)
  if (word === undefined) return
  const start = prompt.text.slice(0, prompt.text.length - typed.length)
  prompt.text = `${start}${word}${words.length === 1 ? ' ' : ''}`
  seat.completing = words.length === 1 ? undefined : words
}

/** What to show above a command as it is typed: its usage, and the words that fit. */
export function suggestions(seat: Seat): Span[][] {
  const { text } = seat.prompt
  const words = seat.completing ?? candidatesFor(seat)
  const [only] = words.length === 1 && !text.includes(' ') ? words : []
  const name = (only ?? text.split(' ', 1)[0] ?? '').slice(1)
  const summary = commands[name]?.summary
  const choices = words.flatMap((word): Span[] => [
    word === lastWord(text) ? { text: word, style: 'inverse' } : word,
    '  ',
  ])
  return [
    ...(summary ? [[accent(usageOf(name)), faint(`  ${summary}`)]] : []),
    ...(words.length > 0 && !only ? [choices] : []),
  ]
}
