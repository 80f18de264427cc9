import { messageOf } from '../../base/errors.ts'
import { type FactsOf, kinds } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { short } from '../../crew/kernel/quoting.ts'
import { hasLeadRole } from '../../crew/personas/leads.ts'
import { allows, serves } from '../../crew/personas/personas.ts'
import type { Thread } from '../../crew/threads/view.ts'
import type { Entry } from '../../log/entry.ts'
import type { SummonDeps } from '../assignments/summon.ts'
import { summonToThread } from '../assignments/summon.ts'
import type { Core } from '../kernel/core.ts'
import { notify } from '../kernel/notices.ts'
import type { Caller } from '../kernel/operation.ts'
import { write } from '../kernel/write.ts'
import { mentionTarget } from './mention-target.ts'

export function writeThreadNote(
  { log }: Core,
  { id }: Thread,
  act: FactsOf<typeof kinds.threadNote>['act'],
  text: string,
  { actor }: Caller,
): Promise<Entry> {
  return write(log, actor, kinds.threadNote, { thread: id, act }, { text })
}

/** Records the given summary, or else asks a lead for one. Returns a sentence that tells the caller which. */
export async function summariseThread(
  core: SummonDeps,
  thread: Thread,
  given: string | undefined,
  caller: Caller,
): Promise<string> {
  const { crew } = core
  if (given)
    return writeThreadNote(core, thread, 'summary', given, caller).then(() => 'Its summary is recorded.')
  if (caller.actor.name !== operator) return 'Give it a summary too.'
  const project = thread.project?.id
  const lead = crew.personas.all
    .filter((one) => hasLeadRole(one) && serves(one, project) && allows(one, crew.self))
    .toSorted((a, b) => Number(b.station === crew.self) - Number(a.station === crew.self))[0]
  if (!lead) return 'There is no lead to write its summary.'

  const address = crew.roster.address(lead.name, lead.station)
  const request = await writeThreadNote(core, thread, 'request', '', caller)
  const task = `Sum up thread ${short(thread.id)} in a few sentences: what was asked, what is agreed and what is open.`
  try {
    const reached = mentionTarget(crew, caller.actor, address, { project, thread: thread.id })
    if (typeof reached === 'string')
      await summonToThread(
        core,
        {
          persona: address,
          task,
          deliverable: 'Those sentences, as your summary when you finish.',
          code: false,
        },
        request,
        caller,
      )
    else for (const to of reached) await notify(core, request.id, to, `${task} Use the thread tool.`)
    return `${address} has been asked for its summary.`
  } catch (error) {
    return `${address} could not be asked for its summary: ${messageOf(error)}`
  }
}
