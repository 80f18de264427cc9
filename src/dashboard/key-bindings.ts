import { menuActions, moveChoice, openChoice, submit } from './actions.ts'
import { complete } from './completion.ts'
import { helpPage } from './help.ts'
import type { Key } from './keyboard.ts'
import type { DashboardState } from './state.ts'

type Bindings = Record<string, () => unknown>

const overviewPageRows = 10

const openModal = (dashboard: DashboardState, modal: DashboardState['modal']) => () => {
  dashboard.modal = modal
}

function cycle(dashboard: DashboardState, step: 1 | -1): void {
  dashboard.showPage(undefined)
  dashboard.tabs.cycle(step)
}

function back(dashboard: DashboardState): void {
  if (dashboard.prompt.text) dashboard.prompt.text = ''
  else if (dashboard.page) dashboard.showPage(undefined)
  else dashboard.selectTab(0)
}

/** Bindings for keys that type no text, and so work whatever the prompt holds. */
function globalBindings(dashboard: DashboardState): Bindings {
  const { prompt, pane } = dashboard
  const tab = (step: 1 | -1) => () =>
    prompt.text.startsWith('/') ? complete(dashboard, step) : cycle(dashboard, step)
  const enter = () => (prompt.text.trim() ? submit(dashboard) : pane || openChoice(dashboard))
  const openMenu = openModal(dashboard, 'menu')
  return {
    f10: () => cycle(dashboard, -1),
    f11: () => cycle(dashboard, 1),
    f12: openMenu,
    'ctrl-g': openMenu,
    tab: tab(1),
    'shift-tab': tab(-1),
    escape: () => back(dashboard),
    'ctrl-c': () => (prompt.text ? back(dashboard) : dashboard.quit()),
    return: enter,
    enter,
    up: () => (pane ? pane.text.scroll(-1) : moveChoice(dashboard, -1)),
    down: () => (pane ? pane.text.scroll(1) : moveChoice(dashboard, 1)),
    pageup: () => (pane ? pane.text.page(-1) : moveChoice(dashboard, -overviewPageRows)),
    pagedown: () => (pane ? pane.text.page(1) : moveChoice(dashboard, overviewPageRows)),
  }
}

function emptyLineBindings(dashboard: DashboardState): Bindings {
  const { pane, page, tab } = dashboard
  const always = {
    '?': () => dashboard.showPage(helpPage()),
    'ctrl-d': dashboard.quit,
    home: () => (pane ? pane.text.toStart() : moveChoice(dashboard, Number.NEGATIVE_INFINITY)),
    end: () => (pane ? pane.text.toEnd() : moveChoice(dashboard, Number.POSITIVE_INFINITY)),
  }
  if (tab) return always
  if (!page) return { ...always, q: dashboard.quit }
  const actions = page.actions.map((action) => [action.key, openModal(dashboard, action)])
  return { ...always, q: () => back(dashboard), ' ': () => page.text.page(1), ...Object.fromEntries(actions) }
}

function answerModal(
  dashboard: DashboardState,
  modal: NonNullable<DashboardState['modal']>,
  name: string,
): void {
  dashboard.modal = undefined
  if (modal === 'menu') {
    if (/^[1-9]$/.test(name)) dashboard.selectTab(Number(name) - 1)
    else menuActions[name.toLowerCase()]?.(dashboard)
  } else if (name === 'return' || name === 'enter') {
    dashboard.showPage(undefined)
    void dashboard.attempt(modal.run)
  }
}

export function handleKey(dashboard: DashboardState, key: Key): void {
  const { name } = key
  dashboard.notice = undefined
  if (!name.endsWith('tab')) dashboard.completions = undefined
  const isEmpty = dashboard.prompt.text === ''
  const digit = name.match(isEmpty && !dashboard.tab ? /^(?:f|alt-)?([1-9])$/ : /^(?:f|alt-)([1-9])$/)?.[1]
  const bound = globalBindings(dashboard)[name] ?? (isEmpty ? emptyLineBindings(dashboard)[name] : undefined)
  if (dashboard.modal) answerModal(dashboard, dashboard.modal, name)
  else if (digit) dashboard.selectTab(Number(digit) - 1)
  else if (bound) bound()
  // Outside a tab, only / or a paste starts a line. A stray letter would disable the empty line's keys.
  else if (dashboard.tab || !isEmpty || name === '/' || name === 'paste') dashboard.prompt.edit(key)
  dashboard.changed()
}
