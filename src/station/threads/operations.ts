import { z } from 'zod'
import { CrewError, messageOf } from '../../base/errors.ts'
import { timeOf } from '../../crew/history/events.ts'
import { operator } from '../../crew/kernel/names.ts'
import { short } from '../../crew/kernel/quoting.ts'
import { candidatesFor } from '../../crew/personas/choose-host.ts'
import type { Thread } from '../../crew/threads/view.ts'
import { summonToThread } from '../assignments/summon.ts'
import { anyText, id, limit, listing, place, text } from '../kernel/inputs.ts'
import { notify, thisOperator } from '../kernel/notices.ts'
import { call } from '../kernel/operation.ts'
import { describeMail, findMail } from '../mail/operations.ts'
import { listingAt } from '../projects/resolve.ts'
import type { Station } from '../server/start-services.ts'
import { channelName } from './channel-operations.ts'
import { note, summarise } from './moderation.ts'

/** By the id of any of its posts. */
export async function findThread({ crew }: Station, id: string): Promise<Thread> {
  const thread = crew.channels.threadOf(await findMail(crew, id))
  if (thread) return thread
  throw new CrewError('unknown-id', `No thread has the id "${id}". See \`crewmesh thread list\`.`)
}

async function findOpen(station: Station, id: string): Promise<Thread> {
  const thread = await findThread(station, id)
  if (thread.state !== 'closed') return thread
  throw new CrewError('thread-closed', `Thread ${short(thread.id)} is closed already.`)
}

function describe({ crew }: Station, known: Thread) {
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
  async run(station, input, caller) {
    const threads = await station.crew.channels.threads(
      input.channel,
      await listingAt(station, input, caller),
    )
    return threads.map((thread) => describe(station, thread))
  },
})

export const threadShow = call({
  who: 'anyone',
  input: z.strictObject({ id, limit }),
  async run(station, input) {
    const { crew } = station
    const thread = await findThread(station, input.id)
    const posts = await crew.channels.posts(thread.id, input.limit)
    return { ...describe(station, thread), posts: posts.map((post) => describeMail(crew, post)) }
  },
})

/** Without a summary, a lead is asked for one. */
const summary = text.optional()

/** No persona can post until a person has. */
export const threadPause = call({
  who: 'anyone',
  input: z.strictObject({ id, reason: anyText.default(''), summary }),
  async run(station, input, caller) {
    const thread = await findOpen(station, input.id)
    const pause = await note(station, thread, 'pause', input.reason, caller)
    if (caller.actor.name !== operator)
      await notify(
        station,
        pause.id,
        thisOperator(station.crew),
        `${caller.actor.name} has paused a thread until a person answers. See \`crewmesh thread show ${short(thread.id)}\`.`,
      )
    const notes = [await summarise(station, thread, input.summary, caller)]
    return { ...describe(station, thread), notes }
  },
})

export const threadResume = call({
  who: 'operator',
  input: z.strictObject({ id }),
  async run(station, input, caller) {
    const thread = await findThread(station, input.id)
    if (thread.state !== 'open') await note(station, thread, 'resume', '', caller)
    return { ...describe(station, thread), notes: [] as string[] }
  },
})

const assignment = z.string().transform((typed, context) => {
  const [, persona, task] = /^\s*@?([\w.@-]+)\s*[:=]\s*(\S.*)$/s.exec(typed) ?? []
  if (persona && task) return { persona, task }
  context.addIssue('write it as PERSONA: TASK')
  return z.NEVER
})

/** Each assignment is a summons that comes with the thread, and whose result is posted there. */
export const threadClose = call({
  who: 'anyone',
  input: z.strictObject({ ...place, id, decision: text, assign: z.array(assignment).default([]), summary }),
  async run(station, input, caller) {
    const thread = await findOpen(station, input.id)
    const tasks = new Map<string, string[]>()
    for (const { persona, task } of input.assign) {
      candidatesFor(station.crew, { persona, project: thread.project?.id })
      tasks.set(persona, [...(tasks.get(persona) ?? []), task])
    }
    const close = await note(station, thread, 'close', input.decision, caller)
    const notes = []
    for (const [persona, list] of tasks)
      notes.push(
        await summonToThread(station, { ...input, persona, task: list.join('\n') }, close, caller).then(
          ({ id }) => `Summoned ${persona} as assignment ${short(id)}.`,
          (error) => `${persona} was not summoned: ${messageOf(error)}`,
        ),
      )
    notes.push(await summarise(station, thread, input.summary, caller))
    return { ...describe(station, thread), notes }
  },
})

export const threadSummary = call({
  who: 'anyone',
  input: z.strictObject({ id, summary }),
  async run(station, input, caller) {
    const thread = await findThread(station, input.id)
    const notes = [await summarise(station, thread, input.summary, caller)]
    return { ...describe(station, thread), notes }
  },
})
