import { limits } from '../../base/limits.ts'
import { type Assignment, isAgent } from '../../crew/assignments/assignment.ts'
import { type Actor, kinds } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { paragraphs, short } from '../../crew/kernel/quoting.ts'
import { mailboxOf } from '../../crew/mail/receipts.ts'
import { type Thread, threadIdOf } from '../../crew/threads/view.ts'
import { type Entry, inLogOrder } from '../../log/entry.ts'
import type { Log } from '../../log/log.ts'
import type { Core } from '../kernel/core.ts'
import { write } from '../kernel/write.ts'
import { reportPart } from '../reports/excerpts.ts'

interface AssignmentOutcome {
  state: string
  reason: string
  hasChanged: boolean
}

/** What an ending assignment has to say in each thread that waits for it, as writes for the caller to start. */
export async function prepareAnswers(
  core: Core,
  assignment: Assignment,
  actor: Actor,
  end: AssignmentOutcome,
): Promise<(() => Promise<Entry>)[]> {
  const { crew, log } = core
  const summoning = assignment.answers ? crew.archive.entry(assignment.answers) : undefined
  const mentions = crew.mail
    .all(mailboxOf(actor), limits.pageItems)
    .filter((entry) => entry.actor === operator)
  const latestCalls = new Map([summoning ?? [], mentions].flat().map((call) => [threadIdOf(call), call]))
  const writes: (() => Promise<Entry>)[] = []
  for (const [id, call] of latestCalls) {
    const thread = crew.channels.thread(id)
    if (!thread) continue
    const posts = await crew.channels.posts(thread.id, limits.pageItems)
    const hasSpoken = posts.some(
      (post) => post.record.assignment === assignment.id && inLogOrder(call, post) < 0,
    )
    if (id !== threadIdOf(summoning)) {
      const text = `Assignment ${short(assignment.id)} has ended without answering. Mention ${actor.name} again to ask it afresh.`
      if (!hasSpoken) writes.push(() => answer(log, thread, call, text, actor))
      continue
    }
    const { words, outcome } = await resultOf(core, assignment, end)
    if (kinds.threadNote.of(call)?.act !== 'request') {
      const text = paragraphs(!hasSpoken && words, outcome)
      if (text) writes.push(() => answer(log, thread, call, text, actor))
    } else if (end.state === 'done' && thread.summary?.record.assignment !== assignment.id)
      writes.push(() =>
        write(log, actor, kinds.threadNote, { thread: thread.id, act: 'summary' }, { text: words }),
      )
  }
  return writes
}

/** `outcome` is empty if the words say it all. */
async function resultOf(
  core: Core,
  assignment: Assignment,
  { state, reason, hasChanged }: AssignmentOutcome,
) {
  const { id } = assignment
  const report = core.crew.assignments.get(id)?.report ?? ''
  const part = report
    ? await reportPart(core, report, isAgent(assignment) ? 0 : 'end', limits.answerBytes)
    : undefined
  const words = (isAgent(assignment) ? part?.text.split('\n\n## Read\n')[0] : part?.text)?.trim() ?? ''
  const isCut = part && part.bytes > limits.answerBytes
  const isPlain = state === 'done' && words && !hasChanged && !reason && !isCut
  const facts = [state, hasChanged && 'with changes', isCut && `in full in report ${short(report)}`].filter(
    Boolean,
  )
  return {
    words,
    outcome: isPlain ? '' : `Assignment ${short(id)}: ${facts.join(', ')}. ${reason}`.trim(),
  }
}

function answer(
  log: Log,
  { id, project, channel }: Thread,
  call: Entry,
  text: string,
  actor: Actor,
): Promise<Entry> {
  const facts = {
    // A persona that summons is told by its own station.
    to: call.actor === operator ? [{ name: operator, station: call.station, assignment: '' }] : [],
    ...{ all: false, urgent: false, chain: '', turns: 0, about: '' },
    reply: kinds.threadNote.of(call) ? id : call.id,
    post: { project, channel, thread: id },
  }
  return write(log, actor, kinds.message, facts, { text })
}
