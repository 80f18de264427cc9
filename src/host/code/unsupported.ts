import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { CrewError } from '../../base/errors.ts'
import type { Repository } from './checkout.ts'
import { submoduleMode } from './edits.ts'
import { type Git, GitError } from './git.ts'
import { inspect, listPaths } from './paths.ts'

/**
 * Refuses a tree with checked-out submodules or Git LFS files. The tree holds only pointers to those, so a
 * host would work on different code from the summoner's.
 */
export async function refusePointers(git: Git, tree: string): Promise<void> {
  const entries = await git.fields(['ls-tree', '-r', '-z', tree])
  const submodules = entries
    .filter((entry) => entry.startsWith(submoduleMode))
    .map((entry) => entry.slice(entry.indexOf('\t') + 1))
    .filter((path) => inspect(git.folder, `${path}/.git`))
  if (submodules.length > 0) {
    throw new CrewError(
      'submodules',
      `Checked-out submodules cannot travel: ${listPaths(submodules)}. ` +
        'Summon from inside the submodule, empty it with `git submodule deinit`, or use --no-code.',
    )
  }
  if (!entries.some((entry) => entry.endsWith('.gitattributes'))) return
  const large = await git.fields(['ls-files', '-z', ':(attr:filter=lfs)'])
  if (large.length > 0) {
    throw new CrewError(
      'git-lfs',
      `Files kept in Git LFS cannot travel: ${listPaths(large)}. ` +
        'Summon with --no-code, and have the persona clone the repository in its --setup.',
    )
  }
}

/** Rethrows an error, as `partial-clone` if that explains why the checkout lacks some of its own objects. */
export async function explainMissingObjects(repository: Repository, cause: unknown): Promise<never> {
  const packs = cause instanceof GitError ? await readdir(join(repository.objects, 'pack')) : []
  if (!packs.some((name) => name.endsWith('.promisor'))) throw cause
  throw new CrewError(
    'partial-clone',
    'This partial clone has not downloaded every file that must travel. ' +
      'Run `git fetch --refetch --no-filter`, or summon with --no-code.',
    { cause },
  )
}
