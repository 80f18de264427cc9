import { hostOf } from '../output/model/assignment.ts'
import { bad, caution, faint, type Span, state } from '../output/model/lines.ts'
import { widthOf } from './rows.ts'
import type { Seat } from './state.ts'

/** Brackets and marks as well as colours, so that it reads without them. */
function labels({ tabs }: Seat): Span[][] {
  const assignments = tabs.all.map(({ assignment }) => assignment)
  const names = assignments.map((one) => {
    const isShared = assignments.some(
      ({ persona, station }) => persona === one.persona && station !== one.station,
    )
    const mood = state(one.state)
    const isWanting = one.state === 'awaiting-approval' || (typeof mood !== 'string' && mood.style === 'red')
    return `${isShared ? hostOf(one) : one.persona}${isWanting ? '!' : ''}`
  })
  return ['overview', ...names].map((name, index) =>
    index === tabs.index
      ? [{ text: `[${index + 1} ${name}]`, style: 'inverse' }]
      : [faint(` ${index + 1} `), name.endsWith('!') ? caution(name) : name, ' '],
  )
}

function standing({ link: { crew, overview } }: Seat): Span {
  if (!overview) return ''
  if (!crew) return bad('station stopped; waiting for it')
  if (overview.isPaused) return caution('crew silenced')
  const asked = overview.approvals.length
  const waiting = [asked > 0 && `${asked} to approve`, overview.unread > 0 && `${overview.unread} unread`]
  return waiting.some(Boolean)
    ? caution(waiting.filter(Boolean).join(', '))
    : faint(`${overview.station} in ${overview.crew}`)
}

/** The tabs, from wherever keeps the current one in sight, and how the crew stands. */
export function tabBar(seat: Seat, columns: number): Span[] {
  const right = standing(seat)
  const room = columns - widthOf([right]) - 1
  const all = labels(seat)
  const range = (from: number, to: number) => [
    faint(from > 0 ? '‹' : ''),
    ...all.slice(from, to).flat(),
    faint(to < all.length ? '›' : ''),
  ]
  let [from, to] = [0, all.length]
  while (widthOf(range(from, to)) > room && to - from > 1) {
    if (to > seat.tabs.index + 1) to--
    else from++
  }
  const left = range(from, to)
  return [...left, ' '.repeat(Math.max(0, room - widthOf(left)) + 1), right]
}
