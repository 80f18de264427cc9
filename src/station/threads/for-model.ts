import { trusts } from '../../crew/assignments/access.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { isAgent } from '../../crew/assignments/assignment.ts'
import { lines, quote, short } from '../../crew/kernel/quoting.ts'
import { renderPostContext, renderThread } from '../../crew/threads/prompt.ts'
import { postIn } from '../../crew/threads/view.ts'
import type { Core } from '../kernel/core.ts'

/** The thread that called for an assignment, if one did. */
export async function tellThread({ crew }: Core, assignment: Assignment): Promise<string> {
  const call = assignment.answers ? crew.archive.entry(assignment.answers) : undefined
  const thread = crew.channels.threadOf(call)
  if (!call || !thread) return ''
  const isTrusted = (station: string) => trusts(crew, assignment, station)
  if (!postIn(call)) return renderThread(crew, thread, isTrusted)
  return lines(
    await renderPostContext(crew, thread, isTrusted, call),
    `Post ${short(call.id)} from ${crew.roster.authorOf(call)}:`,
    quote(call.text),
    isAgent(assignment) &&
      `Your summary is posted as the answer when you finish. To ask first, message #${thread.channel} with reply ${short(call.id)}.`,
  )
}
