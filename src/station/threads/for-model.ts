import { trusts } from '../../crew/assignments/access.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { isAgent } from '../../crew/assignments/assignment.ts'
import { lines, quote, short } from '../../crew/kernel/quoting.ts'
import { renderPostContext, renderThread } from '../../crew/threads/prompt.ts'
import { postIn } from '../../crew/threads/view.ts'
import type { Core } from '../kernel/core.ts'

/** The thread from which an assignment was summoned, as text for a model. Empty if there is none. */
export async function renderCallingThread({ crew }: Core, assignment: Assignment): Promise<string> {
  const trigger = assignment.answers ? crew.archive.entry(assignment.answers) : undefined
  const thread = crew.channels.threadOf(trigger)
  if (!trigger || !thread) return ''
  const isTrusted = (station: string) => trusts(crew, assignment, station)
  if (!postIn(trigger)) return renderThread(crew, thread, isTrusted)
  return lines(
    await renderPostContext(crew, thread, isTrusted, trigger),
    `Post ${short(trigger.id)} from ${crew.roster.authorOf(trigger)}:`,
    quote(trigger.text),
    isAgent(assignment) &&
      `Your summary is posted as the answer when you finish. To ask first, message #${thread.channel} with reply ${short(trigger.id)}.`,
  )
}
