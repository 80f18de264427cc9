import { formatUsage, hostOf } from '../output/model/assignment.ts'
import {
  accent,
  caution,
  faint,
  type Line,
  type Span,
  shortId,
  state,
  strong,
} from '../output/model/lines.ts'
import { suggestions } from './completion.ts'
import type { Size } from './display.ts'
import { overviewView } from './overview-view.ts'
import { clipped, oneRow, widthOf, wrappedRows } from './rows.ts'
import type { DashboardState } from './state.ts'
import { tabBar } from './tab-bar.ts'

/** More rows of messages than this would crowd out the body of a small terminal. */
const maxMessageRows = 3

function rule(spans: Span[], columns: number): string {
  const label = spans.length > 0 ? [...clipped([faint('─ '), ...spans], columns - 2), ' '] : []
  return oneRow([...label, faint('─'.repeat(Math.max(0, columns - widthOf(label))))], columns)
}

function title({ page, tab, connection }: DashboardState): Span[] {
  if (connection.isDisconnected) return [caution('As last known. Start the station with `crewmesh start`.')]
  if (page) return [strong(page.title)]
  if (!tab) return []
  const { assignment } = tab
  const facts = [shortId(assignment.id), formatUsage(assignment), assignment.task.split('\n', 1)[0]].filter(
    Boolean,
  )
  return [
    strong(hostOf(assignment)),
    ' ',
    state(assignment.verdict ?? assignment.state),
    faint(` · ${facts.join(' · ')}`),
  ]
}

function body(dashboard: DashboardState, size: Size): string[] {
  const { pane, connection } = dashboard
  if (pane && !pane.text.isEmpty) return pane.text.view(size)
  if (!pane && connection.overview) return overviewView(connection.overview, dashboard.selected, size)
  return [oneRow([faint(pane ? 'Nothing so far.' : 'Connecting…')], size.columns)]
}

/**
 * The lines between the body and the prompt: a notice, suggestions, or the reason for an assignment's state.
 */
function messageLines(dashboard: DashboardState): Line[] {
  if (dashboard.notice) return [dashboard.notice]
  if (dashboard.prompt.text.startsWith('/')) return suggestions(dashboard)
  const reason = dashboard.tab?.assignment.reason
  return reason ? [caution(reason.replaceAll('\n', ' '))] : []
}

function promptLine({ modal, prompt, tab, page }: DashboardState, columns: number): Span[] {
  if (modal === 'menu') return [strong('Press a letter:')]
  if (modal) return [caution(modal.question)]
  const isCommand = prompt.text.startsWith('/')
  const isTalking = tab?.assignment.runtime === 'agent' && !tab.assignment.ended && !isCommand
  const label = accent(isTalking ? `${tab.assignment.persona}> ` : '> ')
  if (prompt.text || isTalking) return [label, ...prompt.view(columns - widthOf([label]))]
  return [label, faint(page || tab ? 'Type / for a command' : 'Type / for a command, such as /summon')]
}

function hints({ modal, prompt, page, tab, connection }: DashboardState): string[] {
  const pausing = connection.overview?.isPaused ? 'p resume the crew' : 'p silence the crew'
  if (modal === 'menu') return ['a summon', 'm message', 'c log', pausing, 'Esc cancel']
  if (modal) return ['Enter yes', 'Esc no']
  if (prompt.text.startsWith('/')) return ['Tab complete', 'Enter run', 'Esc cancel']
  if (page)
    return [
      ...page.actions.map(({ key, label }) => `${key} ${label}`),
      '↑↓ scroll',
      'Space page',
      'Esc close',
    ]
  if (!tab) return ['↑↓ choose', 'Enter open', 'Tab next tab', 'F12/Ctrl-G menu', '? help', 'q quit']
  const { ended, runtime, report, changed } = tab.assignment
  const leaving = ['PgUp scroll', 'Tab next', 'Esc overview', '? help']
  if (ended) return [...(report ? ['/report read'] : []), ...(changed ? ['/diff changes'] : []), ...leaving]
  return runtime === 'agent' ? ['Enter send', '!text interrupt', ...leaving] : ['/release end it', ...leaving]
}

const hintSpans = (hint: string, at: number): Span[] => {
  const gap = hint.indexOf(' ')
  return [at > 0 ? '   ' : '', hint.slice(0, gap), faint(hint.slice(gap))]
}

/** Every row of the screen. */
export function frame(dashboard: DashboardState, { columns, rows }: Size): string[] {
  const top = [oneRow(tabBar(dashboard, columns), columns), rule(title(dashboard), columns)]
  const bottom = [
    ...messageLines(dashboard)
      .flatMap((line) => wrappedRows(line, columns))
      .slice(0, maxMessageRows)
      .map((row) => row.trimStart()),
    oneRow(promptLine(dashboard, columns), columns),
    oneRow(hints(dashboard).flatMap(hintSpans), columns),
  ]
  const height = Math.max(1, rows - top.length - bottom.length - 1)
  const shown = body(dashboard, { columns, rows: height })
  const position = dashboard.pane?.text.position
  const divider = rule(
    position ? [faint(`line ${position.line} of ${position.of}; End for the last`)] : [],
    columns,
  )
  const filled = Array.from({ length: height }, (_, at) => shown[at] ?? '')
  return [...top, ...filled, divider, ...bottom].slice(-rows)
}
