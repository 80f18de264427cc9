import { limits } from '../../base/limits.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { isOver, isPlan, workflowAt } from '../../crew/workflow/workflow.ts'
import { inLogOrder } from '../../log/entry.ts'
import { listRequests } from '../approvals/requests.ts'
import { describeAssignment } from '../assignments/describe.ts'
import type { Core } from '../kernel/core.ts'
import type { Caller } from '../kernel/operation.ts'
import type { WithMailboxes } from '../mail/mailbox-service.ts'
import type { WithReplication } from '../members/dependencies.ts'
import type { PersonaDeps } from '../personas/definitions.ts'
import { listPersonas } from '../personas/describe.ts'
import { describePlan, describeTask } from '../workflow/describe.ts'
import { statusOf } from './status.ts'

const lookBack = { limit: limits.overviewLookBack }

/**
 * The open workflows that this station drives, that have an open assignment, or that are among the latest.
 */
async function openWorkflows(core: Core) {
  const { crew } = core
  const latest = await Promise.all([
    crew.workflows.list('tasks', lookBack),
    crew.workflows.list('plans', lookBack),
  ])
  const ids = new Set([
    ...latest.flat().map(({ id }) => id),
    ...crew.workflows.driven.pending,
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

export async function overviewOf(core: PersonaDeps & WithMailboxes & WithReplication, caller: Caller) {
  const { crew, mailboxes } = core
  const here = statusOf(core)
  const [failure] = here.failing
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
    problem: here.problem ?? (failure ? `Could not ${failure.job}: ${failure.error}` : null),
    isPaused: crew.pauses.isCrewPaused,
    approvals: listRequests(core),
    /** Counted up to one page of mail. */
    unread: mailboxes.reader(caller.actor)().length,
    stations: here.stations.map(({ name, online, route, problem }) => ({ name, online, route, problem })),
    personas: listPersonas(core),
    /** The open assignments, oldest first. Each has only the start of its task. */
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
