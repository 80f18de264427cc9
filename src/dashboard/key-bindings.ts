import { menu, moveChoice, openChoice, submit } from './actions.ts'
import { complete } from './completion.ts'
import { helpPage } from './help.ts'
import type { Key } from './keyboard.ts'
import type { Seat } from './state.ts'

type Bindings = Record<string, () => unknown>

const overviewPageRows = 10

function cycle(seat: Seat, step: 1 | -1): void {
  seat.show(undefined)
  seat.tabs.cycle(step)
}

function back(seat: Seat): void {
  if (seat.prompt.text) seat.prompt.text = ''
  else if (seat.page) seat.show(undefined)
  else seat.pick(0)
}

/** Keys that type nothing, and so work whatever is on the line. */
function anywhere(seat: Seat): Bindings {
  const { prompt, pane } = seat
  const tab = (step: 1 | -1) => () => (prompt.text.startsWith('/') ? complete(seat, step) : cycle(seat, step))
  const enter = () => (prompt.text.trim() ? submit(seat) : pane || openChoice(seat))
  const openMenu = () => {
    seat.asking = 'menu'
  }
  return {
    f10: () => cycle(seat, -1),
    f11: () => cycle(seat, 1),
    f12: openMenu,
    'ctrl-g': openMenu,
    tab: tab(1),
    'shift-tab': tab(-1),
    escape: () => back(seat),
    'ctrl-c': () => (prompt.text ? back(seat) : seat.quit()),
    return: enter,
    enter,
    up: () => (pane ? pane.text.scroll(-1) : moveChoice(seat, -1)),
    down: () => (pane ? pane.text.scroll(1) : moveChoice(seat, 1)),
    pageup: () => (pane ? pane.text.page(-1) : moveChoice(seat, -overviewPageRows)),
    pagedown: () => (pane ? pane.text.page(1) : moveChoice(seat, overviewPageRows)),
  }
}

function onEmptyLine(seat: Seat): Bindings {
  const { pane, page, tab } = seat
  const always = {
    '?': () => seat.show(helpPage()),
    'ctrl-d': seat.quit,
    home: () => (pane ? pane.text.toStart() : moveChoice(seat, Number.NEGATIVE_INFINITY)),
    end: () => (pane ? pane.text.toEnd() : moveChoice(seat, Number.POSITIVE_INFINITY)),
  }
  if (tab) return always
  if (!page) return { ...always, q: seat.quit }
  const offers = page.offers.map((offer) => [offer.key, () => Object.assign(seat, { asking: offer })])
  return { ...always, q: () => back(seat), ' ': () => page.text.page(1), ...Object.fromEntries(offers) }
}

function answerWith(seat: Seat, asking: NonNullable<Seat['asking']>, name: string): void {
  seat.asking = undefined
  if (asking === 'menu') {
    if (/^[1-9]$/.test(name)) seat.pick(Number(name) - 1)
    else menu[name.toLowerCase()]?.(seat)
  } else if (name === 'return' || name === 'enter') {
    seat.show(undefined)
    void seat.attempt(asking.accept)
  }
}

export function press(seat: Seat, key: Key): void {
  const { name } = key
  seat.notice = undefined
  if (!name.endsWith('tab')) seat.completing = undefined
  const isEmpty = seat.prompt.text === ''
  const digit = name.match(isEmpty && !seat.tab ? /^(?:f|alt-)?([1-9])$/ : /^(?:f|alt-)([1-9])$/)?.[1]
  const bound = anywhere(seat)[name] ?? (isEmpty ? onEmptyLine(seat)[name] : undefined)
  if (seat.asking) answerWith(seat, seat.asking, name)
  else if (digit) seat.pick(Number(digit) - 1)
  else if (bound) bound()
  // Away from a tab, only a command is typed, so that a stray letter does not take the other keys away.
  else if (seat.tab || !isEmpty || name === '/' || name === 'paste') seat.prompt.edit(key)
  seat.changed()
}
