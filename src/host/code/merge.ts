import { join } from 'node:path'
import { type Difference, differences, type Edit, isRegular, sameEntry, type TreeEntry } from './edits.ts'
import { type Git, unlessGitFailed } from './git.ts'
import type { GitPath } from './paths.ts'
import type { Scratch } from './scratch.ts'

export interface MergedEdit extends Edit {
  /** Whether the tree that is merged into already has this entry. */
  settled: boolean
}

export interface Merge {
  merged: MergedEdit[]
  /** The edits, as they were made, that collide with the target's own. */
  conflicts: Edit[]
}

export function changesBetween(git: Git, from: string, to: string): Promise<Difference[]> {
  return differences(git, 'diff-tree', ['-r', '--find-renames', from, to])
}

/**
 * Replays the changes made to the tree `from` on the tree `onto`, file by file and three-way.
 * `git merge-tree` would need git 2.38, which long-term Linux releases lack.
 */
export async function replay(
  git: Git,
  scratch: Scratch,
  { changes, from, onto }: { changes: Difference[]; from: string; onto: string },
): Promise<Merge> {
  const drift = await differences(git, 'diff-tree', ['-r', from, onto])
  const drifted = new Map(drift.map(({ path, entry }) => [path, entry]))
  const current = (path: GitPath, original?: TreeEntry) => (drifted.has(path) ? drifted.get(path) : original)
  const merge: Merge = { merged: [], conflicts: [] }

  async function settle(path: GitPath, present: TreeEntry | undefined, versions: Versions): Promise<void> {
    const entry = await mergeEntry(git, scratch, versions)
    if (entry === 'conflict') merge.conflicts.push({ path, entry: versions.theirs })
    else merge.merged.push({ path, entry, settled: sameEntry(entry, present) })
  }

  for (const { path, source, before: base, entry: theirs } of changes) {
    const ours = current(source, base)
    if (path === source) {
      await settle(path, ours, { base, ours, theirs })
      continue
    }
    const occupant = current(path)
    if (ours && occupant) {
      await settle(source, ours, { base, ours, theirs: undefined })
      await settle(path, occupant, { base: undefined, ours: occupant, theirs })
    } else {
      // The target's edits follow the file to its new name, where it may have arrived already.
      merge.merged.push({ path: source, entry: undefined, settled: !ours })
      await settle(path, occupant, { base, ours: ours ?? occupant, theirs })
    }
  }
  return merge
}

type Versions = Record<'base' | 'ours' | 'theirs', TreeEntry | undefined>

async function mergeEntry(git: Git, scratch: Scratch, { base, ours, theirs }: Versions) {
  if (sameEntry(ours, base) || sameEntry(ours, theirs)) return theirs
  if (!isRegular(base) || !isRegular(ours) || !isRegular(theirs)) return 'conflict'
  const mode = theirs.mode === base.mode ? ours.mode : theirs.mode
  const blob = await mergeBlobs(git, scratch, ours.blob, base.blob, theirs.blob)
  return blob === undefined ? 'conflict' : { mode, blob }
}

async function mergeBlobs(git: Git, scratch: Scratch, ours: string, base: string, theirs: string) {
  if (ours === base || ours === theirs) return theirs
  if (theirs === base) return ours
  const files = await Promise.all(
    [ours, base, theirs].map(async (blob, position) => {
      const outputFile = join(scratch.path, `version-${position}`)
      await git.run(['cat-file', 'blob', blob], { outputFile })
      return outputFile
    }),
  )
  const input = await git.run(['merge-file', '--stdout', '--quiet', ...files]).catch(unlessGitFailed)
  return input && git.text(['hash-object', '-w', '--no-filters', '--stdin'], { input })
}
