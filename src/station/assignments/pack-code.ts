import type { Blob } from '../../base/generated/records.ts'
import { limits } from '../../base/limits.ts'
import type { Project, Snapshot } from '../../host/code/index.ts'
import type { Core } from '../kernel/core.ts'

/**
 * Packs a snapshot for a host, leaving out what the host is known to hold. If the host is this station, the
 * whole snapshot is left out, since it is already in the git store.
 */
export async function packFor(
  core: Core,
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
  core: Core,
  project: Project,
  snapshot: Snapshot,
  known: Snapshot[],
): Promise<Blob> {
  const file = core.blobs.store.newPath()
  await core.code.pack(project, snapshot, known, file)
  return core.blobs.store.take(file)
}
