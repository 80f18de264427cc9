import type { Recipient } from '../../base/generated/records.ts'
import { takesMail } from '../../crew/assignments/access.ts'
import { isAgent } from '../../crew/assignments/assignment.ts'
import type { Crew } from '../../crew/kernel/crew.ts'
import type { Actor } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { atWork, otherOperators, resolveRecipients } from '../../crew/mail/recipients.ts'
import { candidatesFor, personasNamed } from '../../crew/personas/choose-host.ts'
import { hasLeadRole } from '../../crew/personas/leads.ts'

/** Where a mention was written. */
export interface MentionContext {
  project: string | undefined
  thread: string | undefined
  /** The assignment that wrote the post being answered. */
  answered?: string | undefined
}

/**
 * Resolves a mention to the recipients that can read it now, or else to the address of a persona to summon.
 */
export function mentionTarget(
  crew: Crew,
  sender: Actor,
  address: string,
  context: MentionContext,
): Recipient[] | string {
  if (address === operator && !sender.assignment) return otherOperators(crew, sender)
  if (address.split('@')[0] === operator) return resolveRecipients(crew, sender, address).to
  const personas = personasNamed(crew, address)
  if (personas.every(({ runtime }) => runtime === 'guest')) return resolveRecipients(crew, sender, address).to

  const live = personas
    .flatMap(({ name, station }) => crew.assignments.openFor(name, station))
    .filter(
      (one) =>
        isAgent(one) &&
        !one.releaseAsked &&
        takesMail(crew, one, { station: crew.self, assignment: sender.assignment }),
    )
  const meant =
    live.find(({ id }) => id === context.answered) ??
    live.find(
      ({ answers }) => context.thread && crew.channels.threadAnswered(answers)?.id === context.thread,
    ) ??
    // An agent that is answering another thread is skipped, as it would mix the two up. A lead serves all
    // threads, so it is not skipped.
    live.find(
      ({ acceptance, code, answers }) =>
        acceptance && code?.project.id === context.project && (!answers || hasLeadRole(personas[0])),
    )
  if (meant) return [atWork(meant)]
  // `candidatesFor` throws if this station may not summon the persona, so nothing gets posted.
  candidatesFor(crew, { persona: address, project: context.project })
  return address
}
