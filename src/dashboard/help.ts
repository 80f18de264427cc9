import { accent, type Line, strong } from '../output/model/lines.ts'
import { Pane } from './pane.ts'
import { inColumns } from './rows.ts'
import { slashCommands, slashCommandUsage } from './slash-commands.ts'

const keys: [keys: string, meaning: string][] = [
  ['F1-F9, Alt-1 to Alt-9', 'pick a tab; so do 1-9 on the overview'],
  ['F10, F11', 'previous and next tab; or Shift-Tab and Tab'],
  ['F12 or Ctrl-G, then', 'a summon, m message, c log, p silence or resume'],
  ['Up, Down, PgUp, PgDn', 'choose a row, or scroll; Home and End too'],
  ['Enter', 'attach to the chosen agent, or open the row'],
  ['Esc', 'clear the line, close a page, go to the overview'],
  ["Typing on an agent's tab", 'goes to it; start with ! to interrupt its turn'],
  ['/', 'a command; Tab completes names and ids'],
  ['Ctrl-C', 'quit, leaving agents running; q on the overview'],
]

export function helpPage(): Pane {
  const usages = Object.entries(slashCommands).map(
    ([name, { summary }]) => [slashCommandUsage(name), summary] as const,
  )
  const rows: Line[] = inColumns(
    [...keys, ...usages].map(([typed, meaning]) => [accent(typed), meaning]),
    Number.MAX_SAFE_INTEGER,
  )
  return new Pane('Help', [
    strong('Keys'),
    ...rows.slice(0, keys.length),
    '',
    strong('Commands'),
    ...rows.slice(keys.length),
  ])
}
