import { copyFile, stat, utimes } from 'node:fs/promises'
import { CrewError } from '../../base/errors.ts'
import { addToIndex, type Difference, differences, editIndex, removeFromIndex } from './edits.ts'
import type { Git } from './git.ts'
import { type GitPath, inspect, listPaths, readable } from './paths.ts'
import { refuseOversize } from './size.ts'
import { unlessMissing } from './state-file.ts'

/** Says which files to leave as the index has them. `tracked` is undefined for an untracked file. */
export type LeaveOut = (path: GitPath, tracked: Difference | undefined) => boolean | Promise<boolean>

/** Copies an index with its stat cache, so that unchanged files need not be read. */
export async function copyIndex(from: string, to: string): Promise<void> {
  const original = await stat(from).catch(unlessMissing)
  if (original === undefined) return
  await copyFile(from, to)
  // Git rereads files that are as new as the index. A later time would hide an edit made in that second.
  const seconds = Math.floor(original.mtimeMs / 1000)
  await utimes(to, seconds, seconds)
}

/** Writes a tree of the files in git's folder, except ignored ones. Rewrites git's index, so pass a copy. */
export async function captureTree(
  git: Git,
  leaveOut: LeaveOut,
): Promise<{ tree: string; leftOut: GitPath[] }> {
  let [changed, untracked] = await Promise.all([
    differences(git, 'diff-files', ['-0', '--ignore-submodules=all']),
    listUntracked(git),
  ])
  const placeholders: GitPath[] = []
  while (untracked.some(isNestedRepository)) {
    const nested = untracked.filter(isNestedRepository)
    const refused = nested.filter((folder) => placeholders.includes(placeholderIn(folder)))
    if (refused.length > 0) {
      throw new CrewError('nested-repository', `Git cannot track ${listPaths(refused)}. Rename or ignore it.`)
    }
    placeholders.push(...(await enterNestedRepositories(git, nested)))
    untracked = await listUntracked(git)
  }

  const leftOut: GitPath[] = []
  const removed = [...placeholders]
  const added: GitPath[] = []
  for (const file of changed) {
    if (await leaveOut(file.path, file)) leftOut.push(file.path)
    else (file.entry ? added : removed).push(file.path)
  }
  for (const path of untracked) ((await leaveOut(path, undefined)) ? leftOut : added).push(path)

  checkSize(git.folder, added)
  await removeFromIndex(git, removed)
  await addToIndex(git, added)
  // Without --missing-ok, a partial clone would start downloading what it lacks.
  return { tree: await git.text(['write-tree', '--missing-ok']), leftOut }
}

function listUntracked(git: Git): Promise<GitPath[]> {
  return git.fields(['ls-files', '-z', '--others', '--exclude-standard'])
}

function isNestedRepository(path: GitPath): boolean {
  return path.endsWith('/')
}

function placeholderIn(folder: GitPath): GitPath {
  return `${folder}.crewmesh-placeholder`
}

/** Git lists the files of a nested repository like any others once the index has an entry inside it. */
async function enterNestedRepositories(git: Git, folders: GitPath[]): Promise<GitPath[]> {
  const blob = await git.text(['hash-object', '--stdin'], { input: '' })
  const paths = folders.map(placeholderIn)
  await editIndex(
    git,
    paths.map((path) => ({ path, entry: { mode: '100644', blob } })),
  )
  return paths
}

/** Refuses oversized code. It runs before any file is hashed, so that a stray data set fails at once. */
function checkSize(root: string, paths: GitPath[]): void {
  let total = 0
  let largest = { path: '', size: 0 }
  for (const path of paths) {
    const size = inspect(root, path)?.size ?? 0
    total += size
    if (size > largest.size) largest = { path, size }
  }
  refuseOversize(total, readable(largest.path))
}
