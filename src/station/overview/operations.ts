import { z } from 'zod'
import { limits } from '../../base/limits.ts'
import { nextEvent, type Source, until } from '../../base/waiting.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { isOver } from '../../crew/workflow/task.ts'
import { inLogOrder } from '../../log/entry.ts'
import { approvals } from '../approvals/operations.ts'
import { describeAssignment } from '../assignments/describe.ts'
import { type Caller, stream } from '../kernel/operation.ts'
import { list } from '../personas/operations.ts'
import type { Station } from '../server/start-services.ts'
import { describePlan, describeTask } from '../workflow/describe.ts'
import { workflowAt } from '../workflow/driver-service.ts'
import { isPlan } from '../workflow/needs.ts'
import { status } from './status.ts'

const lookBack = { limit: limits.overviewLookBack }

/** Those that are led from here or have somebody at work, and any others among the latest. */
async function openWorkflows(core: Station) {
  const { crew } = core
  const latest = await Promise.all([
    crew.workflows.list('tasks', lookBack),
    crew.workflows.list('plans', lookBack),
  ])
  const ids = new Set([
    ...latest.flat().map(({ id }) => id),
    ...crew.workflows.led.pending,
    ...crew.assignments.open.flatMap(({ part }) => part?.work ?? []),
  ])
  const workflows = [...ids].flatMap((id) => workflowAt(crew, id) ?? [])
  return {
    tasks: workflows.flatMap((workflow) =>
      isPlan(workflow) || isOver(workflow) ? [] : describeTask(core, workflow),
    ),
    plans: workflows.flatMap((workflow) =>
      isPlan(workflow) && workflow.state !== 'done' && workflow.state !== 'cancelled'
        ? describePlan(core, workflow)
        : [],
    ),
  }
}

async function overviewOf(core: Station, caller: Caller) {
  const { crew, mailboxes } = core
  const here = await status.run(core, {}, caller)
  const ended = (await crew.assignments.list(lookBack)).filter(({ end }) => end)
  const { open } = crew.assignments
  const spent = [...ended, ...open].flatMap(({ progress }) => progress?.facts ?? [])
  const describe = (assignment: Assignment) => {
    const view = describeAssignment(core, assignment)
    return { ...view, task: view.task.slice(0, limits.topicLength) }
  }
  return {
    crew: here.crew,
    station: here.station,
    problem: here.problem,
    isPaused: crew.directions.isCrewPaused,
    approvals: await approvals.run(core, {}, caller),
    /** Counted up to one page of mail. */
    unread: mailboxes.reader(caller.actor)().length,
    stations: here.stations.map(({ name, online, route, problem }) => ({ name, online, route, problem })),
    personas: await list.run(core, {}, caller),
    /** Those that have not ended, oldest first. Each has only the start of its task. */
    assignments: open.map(describe),
    ended: ended
      .toSorted((a, b) => (a.end && b.end ? inLogOrder(a.end, b.end) : 0))
      .slice(-limits.overviewEnded)
      .map(describe),
    ...(await openWorkflows(core)),
    /** Summed over the open assignments and the latest that have ended. */
    usage: {
      assignments: ended.length + open.length,
      tokens: spent.reduce((sum, { tokens }) => sum + tokens, 0),
      costUsd: spent.reduce((sum, { microUsd }) => sum + microUsd, 0) / 1e6,
    },
  }
}

/** How the whole crew stands, in every project: now, and again whenever that changes. */
export const followOverview = stream({
  who: 'operator',
  input: z.strictObject({}),
  async *pages(core, _input, caller) {
    const { crew, mesh, log } = core
    const { signal } = caller
    const sources: Source[] = [
      [crew, 'changed'],
      [log, 'failed'],
      ...['presence', 'relinked', 'twin', 'dismissed'].map((event): Source => [mesh, event]),
    ]
    let isStale = true
    const markStale = () => {
      isStale = true
    }
    // For the stream's whole life, so that nothing is missed while the reader is busy.
    for (const [emitter, event] of sources) emitter.on(event, markStale)
    try {
      for (let shown = ''; ; await nextEvent([], { signal, timeoutMs: limits.overviewGapMs })) {
        await until(() => isStale, sources, { signal })
        isStale = false
        const overview = await overviewOf(core, caller)
        const text = JSON.stringify(overview)
        if (text !== shown) yield [overview]
        shown = text
      }
    } finally {
      for (const [emitter, event] of sources) emitter.off(event, markStale)
    }
  },
})
