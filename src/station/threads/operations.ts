import { z } from 'zod'
import { CrewError, messageOf } from '../../base/errors.ts'
import { timeOf } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { short } from '../../crew/kernel/quoting.ts'
import { describeMail } from '../../crew/mail/describe.ts'
import { candidatesFor } from '../../crew/personas/choose-host.ts'
import type { Thread } from '../../crew/threads/view.ts'
import type { SummonDeps } from '../assignments/summon.ts'
import { summonToThread } from '../assignments/summon.ts'
import type { Core } from '../kernel/core.ts'
import { anyText, channelName, id, limit, listing, place, text } from '../kernel/inputs.ts'
import { notify, thisOperator } from '../kernel/notices.ts'
import { call } from '../kernel/operation.ts'
import { listingAt } from '../projects/resolve.ts'
import { findThread } from './find.ts'
import { summariseThread, writeThreadNote } from './moderation.ts'

async function findOpen(core: Core, id: string): Promise<Thread> {
  const thread = await findThread(core, id)
  if (thread.state !== 'closed') return thread
  throw new CrewError('thread-closed', `Thread ${short(thread.id)} is closed already.`)
}

function describe({ crew }: Core, known: Thread) {
  const { id, channel, project, state, halt, summary, opening, latest } =
    crew.channels.thread(known.id) ?? known
  return {
    id,
    channel,
    project: project?.name ?? null,
    state,
    /** Why it is paused, or what was decided. */
    reason: halt?.text || null,
    summary: summary
      ? { by: crew.roster.authorOf(summary), text: summary.text, time: timeOf(summary) }
      : null,
    opening: describeMail(crew, opening),
    latest: describeMail(crew, latest),
  }
}

export const threadList = call({
  who: 'anyone',
  input: z.strictObject({ ...listing, channel: channelName.optional() }),
  async run(core, input, caller) {
    const threads = await core.crew.channels.threads(input.channel, await listingAt(core, input, caller))
    return threads.map((thread) => describe(core, thread))
  },
})

export const threadShow = call({
  who: 'anyone',
  input: z.strictObject({ id, limit }),
  async run(core, input) {
    const { crew } = core
    const thread = await findThread(core, input.id)
    const posts = await crew.channels.posts(thread.id, input.limit)
    return { ...describe(core, thread), posts: posts.map((post) => describeMail(crew, post)) }
  },
})

/** Without a summary, a lead is asked for one. */
const summary = text.optional()

/** Pauses a thread, so that no persona can post in it until a person has. */
export const threadPause = call({
  who: 'lead',
  input: z.strictObject({ id, reason: anyText.default(''), summary }),
  async run(core: SummonDeps, input, caller) {
    const thread = await findOpen(core, input.id)
    const pause = await writeThreadNote(core, thread, 'pause', input.reason, caller)
    if (caller.actor.name !== operator)
      await notify(
        core,
        pause.id,
        thisOperator(core.crew),
        `${caller.actor.name} has paused a thread until a person answers. See \`crewmesh thread show ${short(thread.id)}\`.`,
      )
    const notes = [await summariseThread(core, thread, input.summary, caller)]
    return { ...describe(core, thread), notes }
  },
})

export const threadResume = call({
  who: 'operator',
  input: z.strictObject({ id }),
  async run(core, input, caller) {
    const thread = await findThread(core, input.id)
    if (thread.state !== 'open') await writeThreadNote(core, thread, 'resume', '', caller)
    return { ...describe(core, thread), notes: [] as string[] }
  },
})

const assignment = z.string().transform((typed, context) => {
  const [, persona, task] = /^\s*@?([\w.@-]+)\s*[:=]\s*(\S.*)$/s.exec(typed) ?? []
  if (persona && task) return { persona, task }
  context.addIssue('write it as PERSONA: TASK')
  return z.NEVER
})

/**
 * Closes a thread with a decision. Each persona in `assign` is summoned with the thread as context, and its
 * result is posted there.
 */
export const threadClose = call({
  who: 'lead',
  input: z.strictObject({ ...place, id, decision: text, assign: z.array(assignment).default([]), summary }),
  async run(core: SummonDeps, input, caller) {
    const thread = await findOpen(core, input.id)
    const tasks = new Map<string, string[]>()
    for (const { persona, task } of input.assign) {
      candidatesFor(core.crew, { persona, project: thread.project?.id })
      tasks.set(persona, [...(tasks.get(persona) ?? []), task])
    }
    const close = await writeThreadNote(core, thread, 'close', input.decision, caller)
    const notes = []
    for (const [persona, list] of tasks)
      notes.push(
        await summonToThread(core, { ...input, persona, task: list.join('\n') }, close, caller).then(
          ({ id }) => `Summoned ${persona} as assignment ${short(id)}.`,
          (error) => `${persona} was not summoned: ${messageOf(error)}`,
        ),
      )
    notes.push(await summariseThread(core, thread, input.summary, caller))
    return { ...describe(core, thread), notes }
  },
})

export const threadSummary = call({
  who: 'lead',
  input: z.strictObject({ id, summary }),
  async run(core: SummonDeps, input, caller) {
    const thread = await findThread(core, input.id)
    const notes = [await summariseThread(core, thread, input.summary, caller)]
    return { ...describe(core, thread), notes }
  },
})

export * from './channel-operations.ts'
