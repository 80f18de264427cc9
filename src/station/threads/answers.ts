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

/**
 * Prepares what an ending assignment posts in each thread that is waiting for it. Returns the writes as
 * functions, for the caller to start.
 */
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
  const latestTriggers = new Map(
    [summoning ?? [], mentions].flat().map((trigger) => [threadIdOf(trigger), trigger]),
  )
  const writes: (() => Promise<Entry>)[] = []
  for (const [id, trigger] of latestTriggers) {
    const thread = crew.channels.thread(id)
    if (!thread) continue
    const posts = await crew.channels.posts(thread.id, limits.pageItems)
    const hasPosted = posts.some(
      (post) => post.record.assignment === assignment.id && inLogOrder(trigger, post) < 0,
    )
    if (id !== threadIdOf(summoning)) {
      const text = `Assignment ${short(assignment.id)} has ended without answering. Mention ${actor.name} again to ask it afresh.`
      if (!hasPosted) writes.push(() => answer(log, thread, trigger, text, actor))
      continue
    }
    const { words, outcome } = await resultOf(core, assignment, end)
    if (kinds.threadNote.of(trigger)?.act !== 'request') {
      const text = paragraphs(!hasPosted && words, outcome)
      if (text) writes.push(() => answer(log, thread, trigger, text, actor))
    } else if (end.state === 'done' && thread.summary?.record.assignment !== assignment.id)
      writes.push(() =>
        write(log, actor, kinds.threadNote, { thread: thread.id, act: 'summary' }, { text: words }),
      )
  }
  return writes
}

/**
 * The text of an assignment's report, and a line on how it ended. That line is empty if the assignment
 * succeeded, changed nothing, and its report says everything.
 */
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
  trigger: Entry,
  text: string,
  actor: Actor,
): Promise<Entry> {
  const facts = {
    // Only a person is addressed. A persona that summoned gets the result from its own station.
    to: trigger.actor === operator ? [{ name: operator, station: trigger.station, assignment: '' }] : [],
    ...{ all: false, urgent: false, chain: '', turns: 0, about: '' },
    reply: kinds.threadNote.of(trigger) ? id : trigger.id,
    post: { project, channel, thread: id },
  }
  return write(log, actor, kinds.message, facts, { text })
}
