import { CrewError, messageOf } from '../../base/errors.ts'
import { advertOf } from '../../crew/access.ts'
import { type Channel, generalChannel, threadIdOf } from '../../crew/channels.ts'
import type { Crew } from '../../crew/crew.ts'
import { type Actor, kinds } from '../../crew/kinds.ts'
import { mentionsIn } from '../../crew/mentions.ts'
import { leadRole, operator, unknownName } from '../../crew/names.ts'
import { short } from '../../crew/prompts/quoting.ts'
import { distinct } from '../../crew/recipients.ts'
import type { Entry } from '../../log/entry.ts'
import { charge } from '../operations/budgets.ts'
import type { Caller } from '../operations/operation.ts'
import { type Place, projectAt } from '../operations/projects.ts'
import { summonToThread } from '../operations/summon.ts'
import { fitToShare, write } from '../operations/writing.ts'
import type { Station } from '../station.ts'
import { reach } from './calls.ts'

/** Calls on all of a channel's members. */
const wholeChannel = 'channel'

const deliverable = 'An answer. Change nothing unless the post asks for it.'

export const moderates = (crew: Crew, { name }: Actor): boolean =>
  name === operator || advertOf(crew, name, crew.self)?.role === leadRole

export function channelNamed(crew: Crew, project: string | undefined, typed: string): Channel {
  const channels = crew.channels.of(project)
  const name = typed.trim().toLowerCase().replace(/^#/, '')
  const found = channels.find((channel) => channel.name === name)
  if (found) return found
  const { code, message } = unknownName(
    'channel',
    `#${name}`,
    channels.map((one) => `#${one.name}`),
  )
  throw new CrewError(code, `${message} Or make it with \`crewmesh channel create\`.`)
}

/** Writes a post, and wakes those that it mentions or answers. */
export async function post(
  station: Station,
  input: Place & { to: string; text: string; urgent: boolean; key?: string | undefined },
  answered: Entry | undefined,
  caller: Caller,
) {
  const { crew, log } = station
  const { actor } = caller
  const thread = crew.channels.threadOf(answered)
  const project = thread ? thread.project : await projectAt(station, input, caller)
  const channel = channelNamed(crew, project?.id, input.to)
  if (thread && thread.channel !== channel.name)
    throw new CrewError('usage', `That post is in #${thread.channel}, and so are its answers.`)
  if (thread?.state === 'closed')
    throw new CrewError(
      'thread-closed',
      `Thread ${short(thread.id)} is closed. Open another, or have it resumed.`,
    )
  if (thread?.state === 'paused' && actor.name !== operator)
    throw new CrewError('thread-paused', `Thread ${short(thread.id)} is paused until a person answers.`)

  const self = crew.roster.address(actor.name, crew.self)
  const nameIn = (address: string) => address.split('@')[0] ?? ''
  const isPersona = (address: string) => crew.personas.all.some(({ name }) => name === nameIn(address))
  const mentions = mentionsIn(input.text).flatMap((one) => (one === wholeChannel ? channel.members : one))
  const known = mentions.filter((one) => nameIn(one) === operator || isPersona(one))
  const strangers =
    channel.name === generalChannel
      ? []
      : known
          .filter(isPersona)
          .map(nameIn)
          .filter((name) => name !== actor.name && !channel.members.includes(name))
  if (strangers.length > 0 && !moderates(crew, actor))
    throw new CrewError(
      'not-a-member',
      `${strangers.join(', ')} is not in #${channel.name}. Ask a lead or a person to pull it in.`,
    )

  const setting = { project: project?.id, thread: thread?.id, answered: answered?.record.assignment }
  const isOther = (address: string) => address !== self && (address !== actor.name || address === operator)
  const reached = known.filter(isOther).map((address) => reach(crew, actor, address, setting))
  const missed = mentions.filter((one) => !known.includes(one)).map((one) => `There is no persona "${one}".`)
  // Whoever paused the thread is waiting for this.
  for (const earlier of [answered, thread?.halt]) {
    const author = earlier && crew.roster.authorOf(earlier)
    if (!author || author === self || known.some((one) => [author, nameIn(author)].includes(one))) continue
    try {
      reached.push(reach(crew, actor, author, { ...setting, answered: earlier.record.assignment }))
    } catch (error) {
      // A thread outlives those who wrote in it.
      missed.push(messageOf(error))
    }
  }

  const to = distinct(reached.flatMap((one) => (typeof one === 'string' ? [] : one)))
  const facts = {
    ...charge(station, actor, { to, all: false }),
    urgent: input.urgent,
    reply: answered?.id ?? '',
    about: '',
    post: { project, channel: channel.name, thread: thread?.id ?? '' },
  }
  const key = input.key && `#${channel.name}/${input.key}`
  const entry = await write(station, kinds.message.draft(facts, fitToShare(actor, input.text), actor), key)
  if (strangers.length > 0)
    await log.append(
      kinds.channel.draft(
        { project, name: channel.name, added: strangers, removed: [], instructs: false },
        '',
        actor,
      ),
    )

  const called = to.map(({ name, station }) => crew.roster.address(name, station))
  const absent = new Set(reached.filter((one) => typeof one === 'string'))
  for (const address of absent) if (address.includes('@')) absent.delete(nameIn(address))
  for (const persona of absent) {
    const task = `Answer post ${short(entry.id)} in #${channel.name}.`
    await summonToThread(station, { ...input, persona, task, deliverable }, entry, caller).then(
      (summoned) => {
        called.push(`${summoned.persona}@${summoned.station}`)
        if (project && !summoned.tree)
          missed.push(`${persona} was sent no code, as you do not stand in ${project.name}.`)
      },
      (error) => missed.push(`${persona} was not summoned: ${messageOf(error)}`),
    )
  }
  return { entry, posted: { thread: threadIdOf(entry) ?? entry.id, called, missed } }
}
