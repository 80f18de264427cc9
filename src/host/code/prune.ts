import { readdir, readFile, rm, stat } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { ProjectStore } from './project-store.ts'
import { Slot } from './slot.ts'
import { replaceFile, unlessMissing } from './state-file.ts'

const list = async (folder: string) =>
  ((await readdir(folder).catch(unlessMissing)) ?? []).map((name) => join(folder, name))
const isOld = async (path: string, cutoffMs: number) =>
  ((await stat(path).catch(unlessMissing))?.mtimeMs ?? 0) <= cutoffMs

/** Removes the free worktrees last checked out before the cutoff. Folders that we did not make are left. */
export async function pruneWorktrees(
  store: ProjectStore,
  folder: string,
  taken: Set<string>,
  cutoffMs: number,
): Promise<number> {
  let removed = 0
  for (const slot of (await list(folder)).map((path) => new Slot(store, path))) {
    if (taken.has(slot.path) || !(await slot.isOurs()) || !(await isOld(slot.index, cutoffMs))) continue
    await slot.discard()
    removed++
  }
  return removed
}

/**
 * Drops the old commits that are not in `kept`, and the objects that only they need. The caller must ensure
 * that nothing else is using the store.
 */
export async function pruneCommits(
  store: ProjectStore,
  kept: Set<string>,
  cutoffMs: number,
): Promise<number> {
  const refs = [
    ...(await list(join(store.path, 'refs/snapshots'))),
    ...(await list(join(store.path, 'refs/changes'))),
  ]
  const old = new Set<string>()
  for (const ref of refs) if (!kept.has(basename(ref)) && (await isOld(ref, cutoffMs))) old.add(ref)
  // A change that stays needs the snapshot that it was made on.
  const staying = await store.commits(
    refs
      .filter((ref) => !old.has(ref) && ref.includes('/refs/changes/'))
      .map((ref) => basename(ref))
      .filter((name) => !name.startsWith('.')),
  )
  for (const parent of staying.flatMap((commit) => commit?.parents ?? []))
    for (const kind of ['snapshots', 'changes']) old.delete(join(store.path, 'refs', kind, parent))
  if (old.size === 0) return 0

  const gone = new Set([...old].map((ref) => basename(ref)))
  for (const ref of refs) if (!old.has(ref)) gone.delete(basename(ref))
  const [latest = ''] = await store.latest()
  const stale = [...(gone.has(latest) ? [join(store.path, 'refs/latest')] : []), ...old]
  for (const path of stale) await rm(path, { force: true })
  const ends = join(store.path, 'shallow')
  const lines = ((await readFile(ends, 'utf8').catch(unlessMissing)) ?? '').split('\n')
  await replaceFile(ends, lines.filter((commit) => !gone.has(commit)).join('\n'))
  await store.git.run(['repack', '-a', '-d', '-n', '-q', '--no-write-bitmap-index'])
  await store.git.run(['prune', '--expire=now'])
  return gone.size
}
