import { z } from 'zod'
import { nextEvent, until } from '../../base/waiting.ts'
import { type Assignment, isAgent } from '../../crew/assignments/assignment.ts'
import type { Core } from '../kernel/core.ts'
import { findAssignment } from '../kernel/find-assignment.ts'
import { durationMs, id, listing } from '../kernel/inputs.ts'
import { call, stream } from '../kernel/operation.ts'
import { listingAt } from '../projects/resolve.ts'
import { readReport } from '../reports/reader.ts'
import type { WithBranches } from './branch-delivery.ts'
import { lastAssignment, liveAssignments } from './by-name.ts'
import { describeAssignment } from './describe.ts'
import type { WithScreens } from './screens.ts'
import { readScreen } from './screens.ts'
import type { SummonDeps } from './summon.ts'
import { summonAs, summonInput } from './summon.ts'
import { assignmentEvents, describeDelivered, latestAssignment, waitForAssignment } from './wait.ts'

export const assignments = call({
  who: 'anyone',
  input: z.strictObject(listing),
  async run(core, input, caller) {
    const found = await core.crew.assignments.list(await listingAt(core, input, caller))
    return found.map((assignment) => describeAssignment(core, assignment))
  },
})

/** Returns the assignment once it has ended, or as it stands when `timeoutMs` has passed. */
export const wait = call({
  who: 'anyone',
  input: z.strictObject({ id, timeoutMs: durationMs.optional() }),
  run: (core: Core & WithBranches, { id, timeoutMs }, { signal }) =>
    waitForAssignment(core, id, { signal, timeoutMs }),
})

/** The assignment as it stands, and again at each change, until it has ended. */
export const followAssignment = stream({
  who: 'anyone',
  input: z.strictObject({ id }),
  async *pages(core: Core & WithBranches, { id }, { signal }) {
    const assignment = await findAssignment(core, id)
    const current = () => describeAssignment(core, latestAssignment(core, assignment))
    for (let shown = current(); !shown.ended; shown = current()) {
      yield [shown]
      await until(() => JSON.stringify(current()) !== JSON.stringify(shown), assignmentEvents(core), {
        signal,
      })
    }
    yield [await describeDelivered(core, assignment)]
  },
})

export const screen = stream({
  who: 'anyone',
  input: z.strictObject({ name: z.string().trim().min(1), follow: z.boolean().default(false) }),
  async *pages(core: Core & WithScreens, { name, follow }, caller) {
    const { crew } = core
    const live = await liveAssignments(core, name, caller)
    let assignment =
      live.find(({ acceptance }) => acceptance) ?? live[0] ?? (await lastAssignment(core, name))
    const hasOutput = (one: Assignment) => (isAgent(one) ? one.acceptance : one.report)
    while (follow && !hasOutput(assignment) && !assignment.end) {
      await nextEvent([[crew, 'records']], caller)
      assignment = latestAssignment(core, assignment)
    }
    if (isAgent(assignment) && assignment.acceptance)
      return yield* readScreen(core, assignment, { follow, signal: caller.signal })
    const report = assignment.report && crew.reports.get(assignment.report)
    if (report) yield* readReport(core, report, { follow, signal: caller.signal })
  },
})

/**
 * The progress of an upload or download of an assignment's code or change, or of a report. Null if none is
 * under way.
 */
export const transfer = call({
  who: 'anyone',
  internal: true,
  /** A whole id, not a prefix. */
  input: z.strictObject({ id }),
  run({ crew, blobs }, input) {
    const assignment = crew.assignments.get(input.id)
    const candidates = [
      ['code', assignment?.pack],
      ['change', assignment?.change?.pack],
      ['report', assignment ? undefined : crew.reports.get(input.id)?.closed?.blob],
    ] as const
    for (const [what, blob] of candidates) {
      const movement = blob && blobs.store.traffic.of(blob.hash)
      if (movement)
        return { what, direction: movement.direction, doneBytes: movement.doneBytes, totalBytes: blob.bytes }
    }
    return null
  },
})

export const summon = call({
  who: 'anyone',
  input: summonInput,
  run: (core: SummonDeps, input, caller) => summonAs(core, input, caller),
})

export * from './control-operations.ts'
