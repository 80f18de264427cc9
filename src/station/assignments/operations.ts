import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { nextEvent, type Source, until } from '../../base/waiting.ts'
import { type Assignment, isAgent } from '../../crew/assignments/assignment.ts'
import { ambiguousName } from '../../crew/kernel/names.ts'
import { isSummonerOf } from '../../crew/mail/recipients.ts'
import { personasNamed } from '../../crew/personas/choose-host.ts'
import { durationMs, id, listing } from '../kernel/inputs.ts'
import { type Caller, call, stream } from '../kernel/operation.ts'
import { listingAt } from '../projects/resolve.ts'
import { readReport } from '../reports/reader.ts'
import type { Station } from '../server/start-services.ts'
import { describeAssignment, findAssignment } from './describe.ts'
import { readScreen } from './screens.ts'
import { assignmentNamed } from './snapshots.ts'

export const assignmentEvents = ({ crew, mesh }: Station): Source[] => [
  [crew, 'records'],
  [mesh, 'presence'],
]

export const latestAssignment = ({ crew }: Station, assignment: Assignment) =>
  crew.assignments.get(assignment.id) ?? assignment

/** An ended assignment is described only once its branch exists, or cannot yet. */
export async function describeDelivered(core: Station, known: Assignment) {
  const assignment = latestAssignment(core, known)
  if (assignment.summoner === core.crew.self) await core.branches.deliver(assignment).catch(() => {})
  return describeAssignment(core, assignment)
}

export const assignments = call({
  who: 'anyone',
  input: z.strictObject(listing),
  async run(core, input, caller) {
    const found = await core.crew.assignments.list(await listingAt(core, input, caller))
    return found.map((assignment) => describeAssignment(core, assignment))
  },
})

/** Returns when the assignment has ended or, with a time limit, as it stands when that is up. */
export const wait = call({
  who: 'anyone',
  input: z.strictObject({ id, timeoutMs: durationMs.optional() }),
  async run(core, { id, timeoutMs }, { signal }) {
    const assignment = await findAssignment(core, id)
    await until(() => latestAssignment(core, assignment).end, assignmentEvents(core), { signal, timeoutMs })
    return describeDelivered(core, assignment)
  },
})

/** The assignment as it stands, and again at each change, until it has ended. */
export const followAssignment = stream({
  who: 'anyone',
  input: z.strictObject({ id }),
  async *pages(core, { id }, { signal }) {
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

/** The open assignments that a persona's name or an assignment's id means: the caller's own, if it has any. */
export async function liveAssignments(core: Station, name: string, { actor }: Caller): Promise<Assignment[]> {
  const { crew } = core
  const byId = await assignmentNamed(core, name)
  if (byId) return byId.end ? [] : [byId]
  const open = crew.assignments.open.filter(({ persona, host }) =>
    [persona, crew.roster.address(persona, host)].includes(name.toLowerCase()),
  )
  // Refuses a name that nobody has.
  if (open.length === 0) personasNamed(crew, name)
  const own = open.filter((assignment) => isSummonerOf(crew, actor, assignment))
  if (own.length > 0 || open.length <= 1) return own.length > 0 ? own : open
  const candidates = open.map(
    ({ id, persona, host }) => `${id.slice(0, 8)} (${crew.roster.address(persona, host)})`,
  )
  throw ambiguousName(name, candidates)
}

/** The one open assignment that a persona's name or an id means. */
export async function liveAssignment(core: Station, name: string, caller: Caller): Promise<Assignment> {
  const live = await liveAssignments(core, name, caller)
  const found = live.findLast(({ acceptance }) => acceptance) ?? live[0]
  if (found) return found
  throw new CrewError('not-running', `${name} is not running or queued.`)
}

export const screen = stream({
  who: 'anyone',
  input: z.strictObject({ name: z.string().trim().min(1), follow: z.boolean().default(false) }),
  async *pages(core, { name, follow }, caller) {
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

async function lastAssignment(core: Station, name: string): Promise<Assignment> {
  const byId = await assignmentNamed(core, name)
  if (byId) return byId
  const personas = personasNamed(core.crew, name)
  const earlier = await core.crew.assignments.latestOf(personas[0]?.name ?? '', limits.pageItems)
  const last = earlier.findLast(
    ({ host, acceptance }) => acceptance && personas.some((persona) => persona.station === host),
  )
  if (last) return last
  throw new CrewError('not-running', `${name} has not run yet. Start it with \`crewmesh summon ${name}\`.`)
}
