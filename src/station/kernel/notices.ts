import type { Recipient } from '../../base/generated/records.ts'
import { isAgent } from '../../crew/assignments/assignment.ts'
import type { Crew } from '../../crew/kernel/crew.ts'
import { kinds, theStation } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { atWork } from '../../crew/mail/recipients.ts'
import type { Entry } from '../../log/entry.ts'
import type { Core } from './core.ts'
import { callerKey, write } from './write.ts'

const keyFor = (cause: string) => callerKey(theStation, cause)

export const wasNotified = ({ crew }: Core, cause: string): boolean =>
  crew.archive.entryForKey(keyFor(cause)) !== undefined

/** Once for each cause, whatever restarts come between. A model gets it unquoted, so it holds nobody else's words. */
export function notify(
  { log }: Core,
  cause: string,
  to: Recipient,
  text: string,
  { chain = '', about = '' } = {},
): Promise<Entry> {
  const facts = { to: [to], all: false, urgent: false, reply: '', chain, turns: chain ? 1 : 0, about }
  return write(log, theStation, kinds.message, facts, { text, once: keyFor(cause) })
}

export const thisOperator = ({ self }: Crew): Recipient => ({ name: operator, station: self, assignment: '' })

/** The author of one of this station's records. Undefined if that was an assignment with no model left to be woken. */
export function modelBehind(crew: Crew, { actor, record }: Entry): Recipient | undefined {
  if (!record.assignment) return { name: actor, station: crew.self, assignment: '' }
  const author = crew.assignments.get(record.assignment)
  return author && !author.end && isAgent(author) ? atWork(author) : undefined
}
