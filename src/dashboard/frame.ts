import { hostOf, usageOf } from '../output/model/assignment.ts'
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
import type { Seat } from './state.ts'
import { tabBar } from './tab-bar.ts'

/** More would crowd out the body of a small terminal. */
const mostAdviceRows = 3

function rule(spans: Span[], columns: number): string {
  const label = spans.length > 0 ? [...clipped([faint('─ '), ...spans], columns - 2), ' '] : []
  return oneRow([...label, faint('─'.repeat(Math.max(0, columns - widthOf(label))))], columns)
}

function title({ page, tab, link }: Seat): Span[] {
  if (link.isAway) return [caution('As last known. Start the station with `crewmesh start`.')]
  if (page) return [strong(page.title)]
  if (!tab) return []
  const { assignment } = tab
  const facts = [shortId(assignment.id), usageOf(assignment), assignment.task.split('\n', 1)[0]].filter(
    Boolean,
  )
  return [
    strong(hostOf(assignment)),
    ' ',
    state(assignment.verdict ?? assignment.state),
    faint(` · ${facts.join(' · ')}`),
  ]
}

function body(seat: Seat, size: Size): string[] {
  const { pane, link } = seat
  if (pane && !pane.text.isEmpty) return pane.text.view(size)
  if (!pane && link.overview) return overviewView(link.overview, seat.selected, size)
  return [oneRow([faint(pane ? 'Nothing so far.' : 'Connecting…')], size.columns)]
}

/** What stands between the body and the line that is typed on. */
function advice(seat: Seat): Line[] {
  if (seat.notice) return [seat.notice]
  if (seat.prompt.text.startsWith('/')) return suggestions(seat)
  const reason = seat.tab?.assignment.reason
  return reason ? [caution(reason.replaceAll('\n', ' '))] : []
}

function promptLine({ asking, prompt, tab, page }: Seat, columns: number): Span[] {
  if (asking === 'menu') return [strong('Press a letter:')]
  if (asking) return [caution(asking.question)]
  const isCommand = prompt.text.startsWith('/')
  const isTalking = tab?.assignment.runtime === 'agent' && !tab.assignment.ended && !isCommand
  const label = accent(isTalking ? `${tab.assignment.persona}> ` : '> ')
  if (prompt.text || isTalking) return [label, ...prompt.view(columns - widthOf([label]))]
  return [label, faint(page || tab ? 'Type / for a command' : 'Type / for a command, such as /summon')]
}

function hints({ asking, prompt, page, tab, link }: Seat): string[] {
  const pausing = link.overview?.isPaused ? 'p resume the crew' : 'p silence the crew'
  if (asking === 'menu') return ['a summon', 'm message', 'c log', pausing, 'Esc cancel']
  if (asking) return ['Enter yes', 'Esc no']
  if (prompt.text.startsWith('/')) return ['Tab complete', 'Enter run', 'Esc cancel']
  if (page)
    return [...page.offers.map(({ key, label }) => `${key} ${label}`), '↑↓ scroll', 'Space page', 'Esc close']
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
export function frame(seat: Seat, { columns, rows }: Size): string[] {
  const top = [oneRow(tabBar(seat, columns), columns), rule(title(seat), columns)]
  const bottom = [
    ...advice(seat)
      .flatMap((line) => wrappedRows(line, columns))
      .slice(0, mostAdviceRows)
      .map((row) => row.trimStart()),
    oneRow(promptLine(seat, columns), columns),
    oneRow(hints(seat).flatMap(hintSpans), columns),
  ]
  const height = Math.max(1, rows - top.length - bottom.length - 1)
  const shown = body(seat, { columns, rows: height })
  const position = seat.pane?.text.position
  const divider = rule(
    position ? [faint(`line ${position.line} of ${position.of}; End for the last`)] : [],
    columns,
  )
  const filled = Array.from({ length: height }, (_, at) => shown[at] ?? '')
  return [...top, ...filled, divider, ...bottom].slice(-rows)
}
