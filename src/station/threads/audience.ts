import { CrewError, messageOf } from '../../base/errors.ts'
import type { Recipient } from '../../base/generated/records.ts'
import type { Crew } from '../../crew/kernel/crew.ts'
import type { Actor } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { distinct } from '../../crew/mail/recipients.ts'
import { isPersonOrLead } from '../../crew/personas/leads.ts'
import { mentionsIn } from '../../crew/threads/mentions.ts'
import { type Channel, generalChannel, type Thread } from '../../crew/threads/view.ts'
import type { Entry } from '../../log/entry.ts'
import { mentionTarget } from './mention-target.ts'

/** `@channel` mentions all of a channel's members. */
const wholeChannel = 'channel'

interface Audience {
  /** The people, guests and running agents that get the post as mail. */
  to: Recipient[]
  /** The addresses of personas that must be summoned. */
  absent: string[]
  /** Personas that the post adds to the channel. */
  newMembers: string[]
  /** The reason for each one that cannot be reached. */
  missed: string[]
}

interface PostContext {
  project: string | undefined
  channel: Channel
  thread: Thread | undefined
  answered: Entry | undefined
}

const nameIn = (address: string) => address.split('@')[0] ?? ''

/** Whom a post goes to: those that it mentions, the author that it answers, and whoever paused its thread. */
export function audienceOf(
  crew: Crew,
  actor: Actor,
  text: string,
  { project, channel, thread, answered }: PostContext,
): Audience {
  const self = crew.roster.address(actor.name, crew.self)
  const isPersona = (address: string) => crew.personas.all.some(({ name }) => name === nameIn(address))
  const mentions = mentionsIn(text).flatMap((one) => (one === wholeChannel ? channel.members : one))
  const known = mentions.filter((one) => nameIn(one) === operator || isPersona(one))
  const newMembers = membersToAdd(crew, actor, channel, known.filter(isPersona).map(nameIn))

  const targetOf = (address: string, earlier: Entry | undefined) =>
    mentionTarget(crew, actor, address, { project, thread: thread?.id, answered: earlier?.record.assignment })
  const isOther = (address: string) => address !== self && (address !== actor.name || address === operator)
  const reached = known.filter(isOther).map((address) => targetOf(address, answered))
  const missed = mentions.filter((one) => !known.includes(one)).map((one) => `There is no persona "${one}".`)
  for (const earlier of [answered, thread?.halt]) {
    const author = earlier && crew.roster.authorOf(earlier)
    if (!author || author === self || known.some((one) => [author, nameIn(author)].includes(one))) continue
    try {
      reached.push(targetOf(author, earlier))
    } catch (error) {
      // An earlier author may have gone since, and that must not stop the post.
      missed.push(messageOf(error))
    }
  }

  const absent = new Set(reached.filter((one) => typeof one === 'string'))
  for (const address of absent) if (address.includes('@')) absent.delete(nameIn(address))
  const to = distinct(reached.flatMap((one) => (typeof one === 'string' ? [] : one)))
  return { to, absent: [...absent], newMembers, missed }
}

function membersToAdd(crew: Crew, actor: Actor, channel: Channel, personas: string[]): string[] {
  if (channel.name === generalChannel) return []
  const newMembers = personas.filter((name) => name !== actor.name && !channel.members.includes(name))
  if (newMembers.length === 0 || isPersonOrLead(crew, actor)) return newMembers
  throw new CrewError(
    'not-a-member',
    `${newMembers.join(', ')} is not in #${channel.name}. Ask a lead or a person to pull it in.`,
  )
}
