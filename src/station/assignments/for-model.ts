import { trusts } from '../../crew/assignments/access.ts'
import { type Assignment, isAgent } from '../../crew/assignments/assignment.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { operator, stationItself } from '../../crew/kernel/names.ts'
import { quote, short } from '../../crew/kernel/quoting.ts'
import { renderPostContext, renderThread } from '../../crew/threads/prompt.ts'
import { postIn } from '../../crew/threads/view.ts'
import type { Entry } from '../../log/entry.ts'
import { reportExcerpt } from '../reports/excerpts.ts'
import type { Parts } from '../server/open-core.ts'
import { describeAssignment } from './describe.ts'

// Mail and results as a model is told them. Only this station's own words stand outside a quotation.

const lines = (...texts: (string | false | null | undefined)[]) => texts.filter(Boolean).join('\n')

/** How an assignment stands, in one line with nobody else's words in it. */
export function assignmentHeadline(core: Parts, assignment: Assignment): string {
  const { id, persona, station, state, verdict, changed, branch } = describeAssignment(core, assignment)
  const status = `Assignment ${short(id)} of ${persona}@${station}: ${state}${verdict ? `, verdict ${verdict}` : ''}.`
  if (!changed) return status
  return `${status} It changed files${branch ? `, now on the branch ${branch}` : ''}; summon with ref ${short(id)} to hand them on.`
}

export async function tellResult(core: Parts, assignment: Assignment): Promise<string> {
  const { id, code, report, end } = assignment
  const { reason } = describeAssignment(core, assignment)
  const verdicts = core.crew.verdicts
    .on(code?.snapshot.tree ?? id)
    .filter(({ entry }) => entry.record.assignment === id && entry.station === assignment.host)
  return lines(
    assignmentHeadline(core, assignment),
    reason && quote(reason),
    ...verdicts.map(({ entry, facts }) => `Its ${facts.pass ? 'PASS' : 'REJECT'}:\n${quote(entry.text)}`),
    // A command's outcome is in its last lines.
    end && report && `Its report:\n${await reportExcerpt(core, report, isAgent(assignment) ? 0 : 'end')}`,
  )
}

export async function tellMail(core: Parts, entry: Entry, isRepeated = false): Promise<string> {
  const { crew } = core
  const message = kinds.message.of(entry)
  const again = isRepeated && 'repeated: you may have acted on it already'
  if (entry.actor === stationItself && entry.station === crew.self) {
    const about = message?.about && crew.assignments.get(message.about)
    return lines(
      `Notice from your station${again ? ` (${again})` : ''}:`,
      about ? await tellResult(core, about) : entry.text,
    )
  }
  const thread = crew.channels.threadOf(entry)
  const readers = (message?.to ?? []).flatMap(
    (to) => (to.station === crew.self && to.assignment && crew.assignments.get(to.assignment)) || [],
  )
  const isTrusted = (station: string) => readers.every((reader) => trusts(crew, reader, station))
  const labels = [
    entry.actor === operator ? 'a person' : 'a peer',
    message?.urgent && 'urgent',
    message?.reply && `answering ${short(message.reply)}`,
    again,
  ]
  return lines(
    thread && (await renderPostContext(crew, thread, isTrusted, entry)),
    `${message ? 'Message' : 'Report'} ${short(entry.id)} from ${crew.roster.authorOf(entry)} (${labels.filter(Boolean).join(', ')}):`,
    quote(entry.text),
    !message && (await reportExcerpt(core, entry.id, 0)),
    thread && `To answer, message #${thread.channel} with reply ${short(entry.id)}.`,
  )
}

/** The thread that called for an assignment, if one did. */
export async function tellThread({ crew }: Parts, assignment: Assignment): Promise<string> {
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
