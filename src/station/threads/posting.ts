import { CrewError, messageOf } from '../../base/errors.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { short } from '../../crew/kernel/quoting.ts'
import { threadIdOf } from '../../crew/threads/view.ts'
import type { Entry } from '../../log/entry.ts'
import type { SummonDeps } from '../assignments/summon.ts'
import { summonToThread } from '../assignments/summon.ts'
import { charge } from '../kernel/budgets.ts'
import type { Caller } from '../kernel/operation.ts'
import { write } from '../kernel/write.ts'
import { type Place, projectAt } from '../projects/resolve.ts'
import { audienceOf } from './audience.ts'
import { channelNamed } from './find.ts'

const deliverable = 'An answer. Change nothing unless the post asks for it.'

/** Writes a post, and wakes those that it mentions or answers. */
export async function post(
  core: SummonDeps,
  input: Place & { to: string; text: string; urgent: boolean; key?: string | undefined },
  answered: Entry | undefined,
  caller: Caller,
) {
  const { crew, log } = core
  const { actor } = caller
  const thread = crew.channels.threadOf(answered)
  const project = thread ? thread.project : await projectAt(core, input, caller)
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

  const context = { project: project?.id, thread, channel, answered }
  const { to, absent, newMembers, missed } = audienceOf(crew, actor, input.text, context)
  const facts = {
    ...charge(core, actor, { to, all: false }),
    urgent: input.urgent,
    reply: answered?.id ?? '',
    about: '',
    post: { project, channel: channel.name, thread: thread?.id ?? '' },
  }
  const key = input.key && `#${channel.name}/${input.key}`
  const entry = await write(core.log, actor, kinds.message, facts, { text: input.text, key })
  if (newMembers.length > 0)
    await write(log, actor, kinds.channel, {
      project,
      name: channel.name,
      added: newMembers,
      removed: [],
      instructs: false,
    })

  const called = to.map(({ name, station }) => crew.roster.address(name, station))
  for (const persona of absent) {
    const task = `Answer post ${short(entry.id)} in #${channel.name}.`
    await summonToThread(core, { ...input, persona, task, deliverable }, entry, caller).then(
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
