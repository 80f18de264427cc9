import type { Git } from './git.ts'
import type { GitPath } from './paths.ts'

export interface TreeEntry {
  mode: string
  blob: string
}

/** The new state of a path. An undefined entry removes the path. */
export interface Edit {
  path: GitPath
  entry: TreeEntry | undefined
}

export interface Difference extends Edit {
  before: TreeEntry | undefined
  /** Where the file was before: the same path, unless it was renamed. */
  source: GitPath
}

export const submoduleMode = '160000'

export function sameEntry(one: TreeEntry | undefined, other: TreeEntry | undefined): boolean {
  return one?.mode === other?.mode && one?.blob === other?.blob
}

export function isRegular(entry: TreeEntry | undefined): entry is TreeEntry {
  return entry?.mode.startsWith('100') === true
}

/** Runs one of the plumbing diff commands. */
export async function differences(git: Git, command: string, args: string[]): Promise<Difference[]> {
  const fields = (await git.fields([command, '--raw', '-z', '--no-abbrev', ...args])).values()
  const entryOf = (mode = '', blob = '') => (mode === '000000' ? undefined : { mode, blob })
  const found: Difference[] = []
  for (const header of fields) {
    const [oldMode, newMode, oldBlob, newBlob, status] = header.slice(1).split(' ')
    const source = fields.next().value ?? ''
    const path = status?.startsWith('R') ? (fields.next().value ?? '') : source
    found.push({ path, source, before: entryOf(oldMode, oldBlob), entry: entryOf(newMode, newBlob) })
  }
  return found
}

export async function removeFromIndex(git: Git, paths: GitPath[]): Promise<void> {
  await git.feed(['update-index', '--force-remove', '-z', '--stdin'], paths)
}

/** Hashes files into the index, as `git add --force` would. */
export async function addToIndex(git: Git, paths: GitPath[]): Promise<void> {
  await git.feed(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], paths)
}

export async function editIndex(git: Git, edits: Edit[]): Promise<void> {
  const removed = edits.filter(({ entry }) => !entry).map(({ path }) => path)
  const lines = edits.flatMap(({ path, entry }) => (entry ? `${entry.mode} ${entry.blob}\t${path}` : []))
  await removeFromIndex(git, removed)
  await git.feed(['update-index', '--add', '--replace', '-z', '--index-info'], lines)
}
