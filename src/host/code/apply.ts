import { readdirSync } from 'node:fs'
import { rmdir, unlink } from 'node:fs/promises'
import { CrewError } from '../../base/errors.ts'
import { openRepository } from './checkout.ts'
import { addToIndex, type Edit, editIndex, removeFromIndex, submoduleMode } from './edits.ts'
import type { Git } from './git.ts'
import { changesBetween, replay } from './merge.ts'
import {
  blockerOf,
  type GitPath,
  gitPath,
  inspect,
  isWithin,
  listPaths,
  onDisk,
  parentsOf,
  readable,
} from './paths.ts'
import type { ProjectStore } from './project-store.ts'
import type { Change, Checkout, Snapshot } from './types.ts'

/**
 * Applies a change to the user's working tree. It merges in a scratch index, and writes nothing unless every
 * file merges cleanly.
 */
export async function applyChange(
  store: ProjectStore,
  checkout: Checkout,
  snapshot: Snapshot,
  change: Change,
): Promise<{ files: string[] }> {
  const { root } = checkout
  const repository = await openRepository(checkout)
  return store.scratch(async (scratch) => {
    const git = await scratch.borrow(repository.git, [store.objects, repository.objects])
    const changes = await changesBetween(store.git, snapshot.tree, change.tree)
    const paths = [...new Set(changes.flatMap(({ source, path }) => [source, path]))]
    const absent = new Set(paths.filter((path) => !isFile(root, path)))
    await refuseSparse(repository.git, absent)

    // Read from the disk, not the user's index, which knows nothing of ignored files or hidden edits.
    await git.run(['read-tree', snapshot.tree])
    await removeFromIndex(git, [...absent])
    await addToIndex(
      git,
      paths.filter((path) => !absent.has(path)),
    )
    const onto = await git.text(['write-tree'])

    const { merged, conflicts } = await replay(git, scratch, { changes, from: snapshot.tree, onto })
    const edits = merged.filter(({ settled }) => !settled)
    const removed = new Set(edits.filter(({ entry }) => !entry).map(({ path }) => path))
    refuseConflicts([...conflicts, ...edits.filter((edit) => isObstructed(root, edit, removed))])

    await editIndex(git, edits)
    for (const path of removed) await removeFile(checkout, path)
    // On a case-insensitive file system, removing README also removes readme, so check the disk again.
    const written = merged.filter(({ path, entry, settled }) => entry && !(settled && isFile(root, path)))
    await git.feed(
      ['checkout-index', '--force', '-z', '--stdin'],
      written.map(({ path }) => path),
    )
    return { files: edits.map(({ path }) => readable(path)).sort() }
  })
}

function isFile(root: string, path: GitPath): boolean {
  return blockerOf(root, path) === undefined && inspect(root, path)?.isDirectory() === false
}

/** Whether writing a file would destroy a file above it, or a folder in its place. */
function isObstructed(root: string, { path, entry }: Edit, removed: Set<GitPath>): boolean {
  if (entry === undefined) return false
  if (entry.mode === submoduleMode) return true
  const blocker = blockerOf(root, path)
  if (blocker !== undefined) return !removed.has(blocker)
  return inspect(root, path)?.isDirectory() === true && !isEmptied(root, path, removed)
}

function isEmptied(root: string, path: GitPath, removed: Set<GitPath>): boolean {
  if (!inspect(root, path)?.isDirectory()) return removed.has(path)
  return readdirSync(onDisk(root, path), 'latin1').every((name) =>
    isEmptied(root, `${path}/${name}`, removed),
  )
}

/** Removes a file and, as git does, the folders that this empties, except the user's current folder. */
async function removeFile({ root, prefix }: Checkout, path: GitPath): Promise<void> {
  await unlink(onDisk(root, path))
  for (const folder of parentsOf(path).reverse()) {
    if (isWithin(gitPath(prefix), folder) || readdirSync(onDisk(root, folder)).length > 0) return
    await rmdir(onDisk(root, folder))
  }
}

async function refuseSparse(git: Git, absent: Set<GitPath>): Promise<void> {
  if (absent.size === 0) return
  const outside = (await git.fields(['ls-files', '-z', '-t']))
    .filter((line) => line.startsWith('S ') && absent.has(line.slice(2)))
    .map((line) => line.slice(2))
  if (outside.length === 0) return
  throw new CrewError(
    'sparse-checkout',
    `Nothing was applied: ${listPaths(outside)} would change outside your sparse checkout. ` +
      'Widen it with `git sparse-checkout add`, then apply again.',
  )
}

function refuseConflicts(conflicts: Edit[]): void {
  if (conflicts.length === 0) return
  throw new CrewError(
    'conflict',
    `Nothing was applied: your own changes conflict in ${listPaths(conflicts.map(({ path }) => path))}. ` +
      "Set them aside and apply again, or merge the assignment's branch.",
  )
}
