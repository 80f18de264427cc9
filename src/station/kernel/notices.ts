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

/**
 * Sends a message from the station itself, at most once for each `cause`, even across restarts. A model is
 * shown the text unquoted, so it must not contain anyone else's words.
 */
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

/**
 * The author of one of this station's records, as a recipient. Undefined if the author is an assignment that
 * has ended or is not an agent, since there is then no model to wake.
 */
export function authorToNotify(crew: Crew, { actor, record }: Entry): Recipient | undefined {
  if (!record.assignment) return { name: actor, station: crew.self, assignment: '' }
  const author = crew.assignments.get(record.assignment)
  return author && !author.end && isAgent(author) ? atWork(author) : undefined
}
