import { limits } from '../../base/limits.ts'
import { until } from '../../base/waiting.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { isPending, permissionQuestion } from '../../crew/assignments/questions.ts'
import { kinds, theStation } from '../../crew/kernel/kinds.ts'
import type { Core } from '../kernel/core.ts'
import type { WithDefinitions } from '../kernel/definitions.ts'
import { write } from '../kernel/write.ts'
import { actorOf } from './endings.ts'

const withdrawn = 'The agent is no longer waiting for it.'

const deny = ({ log }: Core, assignment: string, question: string, reason: string) =>
  write(log, theStation, kinds.answer, { assignment, question, approved: false }, { text: reason })

/**
 * Asks the people who may answer whether an agent may do something. The request is denied if nobody answers
 * within the lifetime that the summons was given.
 */
export async function askPermission(
  core: Core & WithDefinitions,
  assignment: Assignment,
  summary: string,
  signal: AbortSignal,
): Promise<boolean> {
  const { crew, log, definitions } = core
  const { id, persona, summons, expires } = assignment
  const facts = {
    assignment: id,
    kind: permissionQuestion,
    approvers: definitions.get(persona)?.approvers ?? [],
  }
  const asked = await write(log, actorOf(assignment), kinds.question, facts, { text: summary })
  const answered = () =>
    crew.assignments
      .get(id)
      ?.questions.find((question) => question.entry.id === asked.id && !isPending(question))

  const timeoutMs = Math.min(expires - summons.segment.time, limits.longestWaitMs)
  const question = await until(answered, [[crew, 'records']], { signal, timeoutMs }).catch(() => undefined)
  if (question) return question.approved === true
  await deny(core, id, asked.id, signal.aborted ? withdrawn : 'Nobody answered in time.')
  return false
}

/** Denies the pending requests of an agent that has stopped, so that nobody approves them in vain. */
export async function withdrawRequests(core: Core, { id, questions }: Assignment): Promise<void> {
  await Promise.all(questions.filter(isPending).map(({ entry }) => deny(core, id, entry.id, withdrawn)))
}
