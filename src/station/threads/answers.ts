import { limits } from '../../base/limits.ts'
import { type Assignment, isAgent } from '../../crew/assignment.ts'
import { threadIdOf } from '../../crew/channels.ts'
import { type Actor, kinds } from '../../crew/kinds.ts'
import { maskCredentials } from '../../crew/masking.ts'
import { operator } from '../../crew/names.ts'
import { paragraphs, short } from '../../crew/prompts/quoting.ts'
import type { Draft } from '../../log/segment.ts'
import { reportPart } from '../excerpts.ts'
import type { Parts } from '../parts.ts'

/** What an assignment that a thread called for leaves in that thread as it ends, unless it has spoken there itself. */
export async function answerOf(
  parts: Parts,
  assignment: Assignment,
  actor: Actor,
  end: { state: string; reason: string; hasChanged: boolean },
): Promise<Draft[]> {
  const { crew } = parts
  const { id, answers = '', summoner, summons } = assignment
  const call = answers ? crew.archive.entry(answers) : undefined
  const thread = crew.channels.thread(threadIdOf(call))
  if (!call || !thread) return []
  const report = crew.assignments.get(id)?.report
  const part = report
    ? await reportPart(parts, report, isAgent(assignment) ? 0 : 'end', limits.answerBytes)
    : undefined
  const words = (isAgent(assignment) ? part?.text.split('\n\n## Read\n')[0] : part?.text)?.trim() ?? ''

  const act = kinds.threadNote.of(call)?.act
  if (act === 'request') {
    const hasWritten = thread.summary?.record.assignment === id
    return end.state === 'done' && !hasWritten
      ? [kinds.threadNote.draft({ thread: thread.id, act: 'summary' }, words, actor)]
      : []
  }
  const hasSpoken = (await crew.channels.posts(thread.id, limits.pageItems)).some(
    ({ record }) => record.assignment === id,
  )
  const isPlain = end.state === 'done' && !end.hasChanged && !end.reason
  if (hasSpoken && isPlain) return []
  const isCut = part && part.bytes > limits.answerBytes
  const outcome = `Assignment ${short(id)}: ${end.state}${end.hasChanged ? ', with changes' : ''}${isCut ? `, in full in report ${short(report ?? '')}` : ''}. ${end.reason}`
  const facts = {
    // A persona that summons is told by its own station.
    to: summons.actor === operator ? [{ name: operator, station: summoner, assignment: '' }] : [],
    ...{ all: false, urgent: false, chain: '', turns: 0, about: '' },
    reply: act ? thread.id : call.id,
    post: { project: thread.project, channel: thread.channel, thread: thread.id },
  }
  const text = paragraphs(!hasSpoken && words, (!isPlain || isCut || !words) && outcome.trim())
  return [kinds.message.draft(facts, maskCredentials(text), actor)]
}
