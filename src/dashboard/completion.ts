import { accent, faint, type Span } from '../output/model/lines.ts'
import { slashCommands, slashCommandUsage } from './slash-commands.ts'
import type { DashboardState } from './state.ts'

/** What the last word of a command could become. */
function candidatesFor({ prompt, connection: { overview } }: DashboardState): string[] {
  const [name = '', argument, ...more] = prompt.text.toLowerCase().split(/ +/)
  if (argument === undefined)
    return Object.keys(slashCommands)
      .map((command) => `/${command}`)
      .filter((command) => command.startsWith(name))
  const words = more.length === 0 && overview ? slashCommands[name.slice(1)]?.completions?.(overview) : []
  return [...new Set(words)].filter((word) => word.startsWith(argument))
}

const lastWord = (text: string) => text.slice(text.lastIndexOf(' ') + 1)

/** Completes the last word. If several words fit, each call puts in the next of them. */
export function complete(dashboard: DashboardState, step: 1 | -1): void {
  const { prompt } = dashboard
  const words = dashboard.completions ?? candidatesFor(dashboard)
  const typed = lastWord(prompt.text)
  const at = words.indexOf(typed)
  const word = words.at(at < 0 ? Math.min(0, step) : (at + step) % words.length)
  if (word === undefined) return
  const start = prompt.text.slice(0, prompt.text.length - typed.length)
  prompt.text = `${start}${word}${words.length === 1 ? ' ' : ''}`
  dashboard.completions = words.length === 1 ? undefined : words
}

/** What to show above a command as it is typed: its usage, and the words that fit. */
export function suggestions(dashboard: DashboardState): Span[][] {
  const { text } = dashboard.prompt
  const words = dashboard.completions ?? candidatesFor(dashboard)
  const [only] = words.length === 1 && !text.includes(' ') ? words : []
  const name = (only ?? text.split(' ', 1)[0] ?? '').slice(1)
  const summary = slashCommands[name]?.summary
  const choices = words.flatMap((word): Span[] => [
    word === lastWord(text) ? { text: word, style: 'inverse' } : word,
    '  ',
  ])
  return [
    ...(summary ? [[accent(slashCommandUsage(name)), faint(`  ${summary}`)]] : []),
    ...(words.length > 0 && !only ? [choices] : []),
  ]
}
