import { hostOf } from '../output/model/assignment.ts'
import { bad, caution, faint, type Span, state } from '../output/model/lines.ts'
import { widthOf } from './rows.ts'
import type { DashboardState } from './state.ts'

/**
 * The tabs' labels. They use brackets and marks as well as colours, so that they can be read without colour.
 */
function labels({ tabs }: DashboardState): Span[][] {
  const assignments = tabs.all.map(({ assignment }) => assignment)
  const names = assignments.map((one) => {
    const isShared = assignments.some(
      ({ persona, station }) => persona === one.persona && station !== one.station,
    )
    const styledState = state(one.state)
    const needsAttention =
      one.state === 'awaiting-approval' || (typeof styledState !== 'string' && styledState.style === 'red')
    return `${isShared ? hostOf(one) : one.persona}${needsAttention ? '!' : ''}`
  })
  return ['overview', ...names].map((name, index) =>
    index === tabs.index
      ? [{ text: `[${index + 1} ${name}]`, style: 'inverse' }]
      : [faint(` ${index + 1} `), name.endsWith('!') ? caution(name) : name, ' '],
  )
}

function crewStatus({ connection: { client, overview } }: DashboardState): Span {
  if (!overview) return ''
  if (!client) return bad('station stopped; waiting for it')
  if (overview.isPaused) return caution('crew silenced')
  const asked = overview.approvals.length
  const waiting = [asked > 0 && `${asked} to approve`, overview.unread > 0 && `${overview.unread} unread`]
  return waiting.some(Boolean)
    ? caution(waiting.filter(Boolean).join(', '))
    : faint(`${overview.station} in ${overview.crew}`)
}

/** The top row: as many tabs as fit, always with the current one, and then the crew's status. */
export function tabBar(dashboard: DashboardState, columns: number): Span[] {
  const right = crewStatus(dashboard)
  const room = columns - widthOf([right]) - 1
  const all = labels(dashboard)
  const range = (from: number, to: number) => [
    faint(from > 0 ? '‹' : ''),
    ...all.slice(from, to).flat(),
    faint(to < all.length ? '›' : ''),
  ]
  let [from, to] = [0, all.length]
  while (widthOf(range(from, to)) > room && to - from > 1) {
    if (to > dashboard.tabs.index + 1) to--
    else from++
  }
  const left = range(from, to)
  return [...left, ' '.repeat(Math.max(0, room - widthOf(left)) + 1), right]
}
