import type { Output } from '../../client/types.ts'
import { faint, type Line, quoted, shortId, state, strong } from './lines.ts'
import { formatTime } from './measures.ts'

type Thread = Output<'threadList'>[number]

export const threadHeading = (thread: Thread): Line => [
  strong(`Thread ${shortId(thread.id)}`),
  ` in #${thread.channel}  `,
  state(thread.state),
  faint(`  ${formatTime(thread.latest.time)}`),
]

export const conclusionLines = ({ summary, reason, state }: Thread): Line[] => [
  ...(summary ? [faint(`  Summary by ${summary.by}:`), ...quoted(summary.text)] : []),
  ...(reason
    ? [faint(state === 'closed' ? '  Decision:' : '  Waiting for a person:'), ...quoted(reason)]
    : []),
]

/** Shows a thread's summary, or its opening line if it has none, and its latest line if that came later. */
export function threadLines(thread: Thread): Line[] {
  const { summary, opening, latest } = thread
  const posts = summary
    ? latest.time > summary.time
      ? [latest]
      : []
    : latest.id === opening.id
      ? [opening]
      : [opening, latest]
  const firstLines = posts.flatMap(({ from, text }) =>
    quoted(`${from}: ${text.trim().match(/^.{0,160}/u)?.[0]}`),
  )
  return [threadHeading(thread), ...firstLines, ...conclusionLines(thread)]
}
