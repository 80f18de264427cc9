import { CrewError } from '../../base/errors.ts'
import type { Blob } from '../../base/generated/records.ts'
import { limits } from '../../base/limits.ts'
import { leastBusy } from '../../crew/personas/choose-host.ts'
import type { Persona } from '../../crew/personas/personas.ts'
import type { Project, Snapshot } from '../../host/code/index.ts'
import type { Parts } from '../server/open-core.ts'

/** Hosts that have been chosen for summonses not yet written, so that a burst spreads out. */
const chosen: Persona[] = []

/** Has `summon` write a summons to the least busy of these. */
export async function withHost<T>(
  { crew, mesh }: Parts,
  candidates: Persona[],
  summon: (host: Persona) => Promise<T>,
): Promise<T> {
  const host = leastBusy(candidates, {
    self: crew.self,
    isOnline: (id) => mesh.isOnline(id),
    loadOf: ({ name, station }) =>
      crew.assignments.openFor(name, station).length +
      chosen.filter((other) => other.name === name && other.station === station).length,
  })
  if (!host)
    throw new CrewError(
      'nobody',
      'The only persona that fits is you, or is waiting for you. Send it a message, or finish.',
    )
  chosen.push(host)
  try {
    return await summon(host)
  } finally {
    chosen.splice(chosen.indexOf(host), 1)
  }
}

/** Leaves out what the host is known to hold. This station's own personas read the store that it is already in. */
export async function packFor(
  core: Parts,
  host: string,
  { project, snapshot }: { project: Project; snapshot: Snapshot },
): Promise<Blob> {
  const { assignments, self } = core.crew
  if (host === self) return packSnapshot(core, project, snapshot, [snapshot])
  const earlier = await assignments.heldBy(project.id, host, self, limits.knownSnapshots)
  return packSnapshot(
    core,
    project,
    snapshot,
    earlier.flatMap(({ code }) => code?.snapshot ?? []),
  )
}

export async function packSnapshot(
  core: Parts,
  project: Project,
  snapshot: Snapshot,
  known: Snapshot[],
): Promise<Blob> {
  const file = core.blobs.store.newPath()
  await core.code.pack(project, snapshot, known, file)
  return core.blobs.store.take(file)
}
