import type { Entry } from '../../log/entry.ts'
import type { Crew } from '../kernel/crew.ts'
import { kinds, timeOf } from '../kernel/kinds.ts'
import { describeRecipients } from './recipients.ts'
import { addressingOf } from './view.ts'

export interface Message {
  id: string
  from: string
  /** Addresses joined by commas, or "all". */
  to: string
  /** For a report, its topic. */
  text: string
  time: string
  urgent?: true
  /** The id of what this answers. */
  reply?: string
  /** Set if this is a report, whose content `reportRead` gives. */
  report?: string
}

export function describeMail(crew: Crew, entry: Entry): Message {
  const to = describeRecipients(crew, addressingOf(entry) ?? { to: [], all: false })
  const mail: Message = {
    id: entry.id,
    from: crew.roster.authorOf(entry),
    to,
    text: entry.text,
    time: timeOf(entry),
  }
  const facts = kinds.message.of(entry)
  if (!facts) mail.report = mail.id
  if (facts?.urgent) mail.urgent = true
  if (facts?.reply) mail.reply = facts.reply
  return mail
}

const anyMail = {
  among: (entries: Entry[]) => entries.filter(addressingOf).map((entry) => ({ entry, facts: undefined })),
}

export const findMail = async (crew: Crew, prefix: string) =>
  (await crew.find('message', anyMail, prefix)).entry
