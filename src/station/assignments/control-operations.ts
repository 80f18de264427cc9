import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { until } from '../../base/waiting.ts'
import { type Assignment, isAgent } from '../../crew/assignments/assignment.ts'
import { wholeCrewScope } from '../../crew/assignments/pauses.ts'
import { kinds, theOperator } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { isSummonerOf } from '../../crew/mail/recipients.ts'
import type { Core } from '../kernel/core.ts'
import { type Caller, call } from '../kernel/operation.ts'
import { write } from '../kernel/write.ts'
import type { WithBranches } from './branch-delivery.ts'
import { liveAgent, liveAssignments } from './by-name.ts'
import { describeAssignment } from './describe.ts'
import { assignmentEvents, describeDelivered, latestAssignment } from './wait.ts'

/** A persona, or an assignment's id. */
const name = z.string().trim().min(1)
/** Whether to cover every assignment in the crew, not only the caller's. */
const wholeCrew = z.boolean().default(false)

/**
 * Matches the assignments that the caller summoned. For the operator, it also matches every assignment in a
 * budget group that began on this station.
 */
const belongsToCaller =
  ({ crew }: Core, { actor }: Caller) =>
  (assignment: Assignment) =>
    isSummonerOf(crew, actor, assignment) ||
    (actor.name === operator && assignment.piece.origin === crew.self)

/** Ends these assignments and all that they summoned. Their changes are still delivered. */
async function end(
  core: Core & WithBranches,
  named: Assignment[],
  abrupt: boolean,
  { actor, signal }: Caller,
) {
  const { crew, log, mesh } = core
  const tree = named.flatMap((assignment) => [assignment, ...crew.assignments.beneath(assignment.id)])
  const targets = [...new Map(tree.map((assignment) => [assignment.id, assignment])).values()]
  await Promise.all(targets.map(({ id }) => write(log, actor, kinds.release, { assignment: id, abrupt })))
  const isOver = () =>
    targets.every((target) => latestAssignment(core, target).end || !mesh.isOnline(target.host))
  await until(isOver, assignmentEvents(core), {
    signal,
    timeoutMs: limits.lifecycleMs + (abrupt ? 0 : limits.closingMs),
  })
  return Promise.all(targets.map((target) => describeDelivered(core, target)))
}

/** Ends assignments, giving each agent one closing turn. */
export const release = call({
  who: 'anyone',
  input: z
    .strictObject({ name: name.optional(), all: z.boolean().default(false), crew: wholeCrew })
    .refine(({ name, all }) => (name === undefined) === all, 'Name a persona or an assignment, or use --all'),
  async run(core: Core & WithBranches, input, caller) {
    const isOwn = belongsToCaller(core, caller)
    const targets = input.name
      ? await liveAssignments(core, input.name, caller)
      : core.crew.assignments.open.filter((assignment) => input.crew || isOwn(assignment))
    if (input.name && targets.length === 0)
      throw new CrewError('not-running', `${input.name} is not running or queued.`)
    if (caller.actor.name !== operator && !targets.every(isOwn)) {
      throw new CrewError('forbidden', 'A persona may release only what it has summoned.')
    }
    return end(core, targets, false, caller)
  },
})

/** Ends assignments at once, with no closing turn. History and memory stay. */
export const clear = call({
  who: 'operator',
  input: z.strictObject({ crew: wholeCrew }),
  run(core: Core & WithBranches, input, caller) {
    const isOwn = belongsToCaller(core, caller)
    return end(
      core,
      core.crew.assignments.open.filter((one) => input.crew || isOwn(one)),
      true,
      caller,
    )
  },
})

/**
 * Declares the operation that pauses or resumes agents. It returns the open agents that it covers. A pause
 * that names no persona also holds agents that are summoned later.
 */
const pauseOperation = (paused: boolean) =>
  call({
    who: 'operator',
    input: z
      .strictObject({ name: name.optional(), crew: wholeCrew })
      .refine(({ name, crew }) => !(name && crew), 'Name a persona, or use --crew'),
    async run(core, input, caller) {
      const { crew, log } = core
      const broad = input.crew ? wholeCrewScope : crew.self
      const scope = input.name ? (await liveAgent(core, input.name, caller)).id : broad
      await write(log, theOperator, kinds.pause, { paused, scope })
      return crew.assignments.open
        .filter((one) => isAgent(one) && [wholeCrewScope, one.piece.origin, one.id].includes(scope))
        .map((assignment) => describeAssignment(core, assignment))
    },
  })

export const shutup = pauseOperation(true)
/** Lifts a pause. It also makes an agent try again after a login failure, a spent quota or a crash. */
export const resume = pauseOperation(false)

/** Gives an agent a fresh context and briefs it again. Its worktree and its unread mail stay. */
export const reset = call({
  who: 'operator',
  input: z.strictObject({ name }),
  async run(core, input, caller) {
    const assignment = await liveAgent(core, input.name, caller)
    if (!assignment.acceptance) throw new CrewError('not-running', `${input.name} has not started yet.`)
    await write(core.log, theOperator, kinds.reset, { assignment: assignment.id })
    return describeAssignment(core, assignment)
  },
})

/** The live agent that a name means. Its id is an address for `message`, and a name for `screen`. */
export const attach = call({
  who: 'operator',
  input: z.strictObject({ name }),
  run: async (core, input, caller) => describeAssignment(core, await liveAgent(core, input.name, caller)),
})
