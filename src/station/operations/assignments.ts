import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { nextEvent, type Source, until } from '../../base/waiting.ts'
import type { Assignment } from '../../crew/assignment.ts'
import { personasNamed } from '../../crew/hosts.ts'
import { kinds } from '../../crew/kinds.ts'
import { ambiguousName, operator } from '../../crew/names.ts'
import { isSummonerOf } from '../../crew/recipients.ts'
import { readReport } from '../report-reader.ts'
import type { Station } from '../station.ts'
import { describeAssignment, findAssignment } from './assignment-view.ts'
import { durationMs, id, listing, place } from './inputs.ts'
import { type Caller, call, stream } from './operation.ts'
import { listingAt, requireCheckout } from './projects.ts'
import { assignmentNamed } from './snapshots.ts'

const changesOf = ({ crew, mesh }: Station): Source[] => [
  [crew, 'work'],
  [mesh, 'presence'],
]

const latest = ({ crew }: Station, assignment: Assignment) =>
  crew.assignments.get(assignment.id) ?? assignment

/** An ended assignment is described only once its branch exists, or cannot yet. */
async function settled(station: Station, known: Assignment) {
  const assignment = latest(station, known)
  if (assignment.summoner === station.crew.self) await station.landings.land(assignment).catch(() => {})
  return describeAssignment(station, assignment)
}

export const assignments = call({
  who: 'anyone',
  input: z.strictObject(listing),
  async run(station, input, caller) {
    const found = await station.crew.assignments.list(await listingAt(station, input, caller))
    return found.map((assignment) => describeAssignment(station, assignment))
  },
})

/** Returns when the assignment has ended or, with a time limit, as it stands when that is up. */
export const wait = call({
  who: 'anyone',
  input: z.strictObject({ id, timeoutMs: durationMs.optional() }),
  async run(station, { id, timeoutMs }, { signal }) {
    const assignment = await findAssignment(station, id)
    await until(() => latest(station, assignment).end, changesOf(station), { signal, timeoutMs })
    return settled(station, assignment)
  },
})

/** The assignment as it stands, and again at each change, until it has ended. */
export const followAssignment = stream({
  who: 'anyone',
  input: z.strictObject({ id }),
  async *pages(station, { id }, { signal }) {
    const assignment = await findAssignment(station, id)
    const current = () => describeAssignment(station, latest(station, assignment))
    for (let shown = current(); !shown.ended; shown = current()) {
      yield [shown]
      await until(() => JSON.stringify(current()) !== JSON.stringify(shown), changesOf(station), { signal })
    }
    yield [await settled(station, assignment)]
  },
})

/** The open assignments that a persona's name or an assignment's id means: the caller's own, if it has any. */
export async function liveAssignments(
  station: Station,
  name: string,
  { actor }: Caller,
): Promise<Assignment[]> {
  const { crew } = station
  const byId = await assignmentNamed(station, name)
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

export const screen = stream({
  who: 'anyone',
  input: z.strictObject({ name: z.string().trim().min(1), follow: z.boolean().default(false) }),
  async *pages(station, { name, follow }, caller) {
    const { crew } = station
    const live = await liveAssignments(station, name, caller)
    let assignment = live.find(({ report }) => report) ?? live[0] ?? (await lastAssignment(station, name))
    while (follow && !assignment.report && !assignment.end) {
      await nextEvent([[crew, 'work']], caller)
      assignment = latest(station, assignment)
    }
    const report = assignment.report && crew.reports.get(assignment.report)
    if (report) yield* readReport(station, report, { follow, signal: caller.signal })
  },
})

async function lastAssignment(station: Station, name: string): Promise<Assignment> {
  const byId = await assignmentNamed(station, name)
  if (byId) return byId
  const personas = personasNamed(station.crew, name)
  const earlier = await station.crew.assignments.latestOf(personas[0]?.name ?? '', limits.pageItems)
  const last = earlier.findLast(
    ({ host, report }) => report && personas.some((persona) => persona.station === host),
  )
  if (last) return last
  throw new CrewError('not-running', `${name} has not run yet. Start it with \`crewmesh summon ${name}\`.`)
}

/** Ends assignments. What they changed still comes back. */
export const release = call({
  who: 'anyone',
  input: z
    .strictObject({
      /** A persona, or an assignment's id. */
      name: z.string().trim().min(1).optional(),
      all: z.boolean().default(false),
      /** With `all`: everyone's work, not only the caller's. */
      crew: z.boolean().default(false),
    })
    .refine(({ name, all }) => (name === undefined) === all, 'Name a persona or an assignment, or use --all'),
  async run(station, input, caller) {
    const { crew, log, mesh } = station
    const { actor, signal } = caller
    const isOwn = (assignment: Assignment) => isSummonerOf(crew, actor, assignment)
    const targets = input.name
      ? await liveAssignments(station, input.name, caller)
      : crew.assignments.open.filter((assignment) => input.crew || isOwn(assignment))
    if (input.name && targets.length === 0)
      throw new CrewError('not-running', `${input.name} is not running or queued.`)
    if (actor.name !== operator && !targets.every(isOwn)) {
      throw new CrewError('forbidden', 'A persona may release only what it has summoned.')
    }
    await Promise.all(targets.map(({ id }) => log.append(kinds.release.draft({ assignment: id }, '', actor))))
    const isOver = () => targets.every((target) => latest(station, target).end || !mesh.isOnline(target.host))
    await until(isOver, changesOf(station), { signal, timeoutMs: limits.lifecycleMs })
    return Promise.all(targets.map((target) => settled(station, target)))
  },
})

/** A patch of what the persona changed. Empty if it changed nothing. */
export const diff = stream({
  who: 'anyone',
  input: z.strictObject({ id }),
  async *pages(station, input): AsyncGenerator<Uint8Array, void, number> {
    const assignment = await findAssignment(station, input.id)
    if (assignment.end && !assignment.change) return
    const { code, change } = await station.landings.fetch(assignment)
    const patch = await station.code.diff(code.project, code.snapshot, change)
    for (let start = 0; start < patch.length; start += limits.reportChunkBytes) {
      yield patch.subarray(start, start + limits.reportChunkBytes)
    }
  },
})

export const apply = call({
  who: 'operator',
  input: z.strictObject({ ...place, id }),
  async run(station, input, caller) {
    const assignment = await findAssignment(station, input.id)
    const checkout = await requireCheckout(station, input, caller)
    if (assignment.end && !assignment.change) return { id: assignment.id, files: [] }
    const { code, change } = await station.landings.fetch(assignment)
    // A repository's id changes with its first commit, so the folder it was summoned from counts too.
    if (
      checkout.project.id !== code.project.id &&
      checkout.root !== station.notes.get('checkout', assignment.id)?.root
    ) {
      throw new CrewError(
        'other-project',
        `Those changes are to ${code.project.name}, and this is another project.`,
      )
    }
    return { id: assignment.id, ...(await station.code.apply(checkout, code.snapshot, change)) }
  },
})
