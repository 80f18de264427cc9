import { editIndex } from './edits.ts'
import { changesBetween, replay } from './merge.ts'
import { parentsOf, readable } from './paths.ts'
import type { ProjectStore } from './project-store.ts'

export type Combination = { tree: string } | { conflicts: string[] }

/** Applies the changes between `from` and `to` on top of `onto`. Conflicts are returned, never resolved. */
export function combine(
  store: ProjectStore,
  { from, to, onto }: Record<'from' | 'to' | 'onto', string>,
): Promise<Combination> {
  return store.scratch(async (scratch) => {
    const git = store.git.with({ GIT_INDEX_FILE: scratch.index, GIT_WORK_TREE: scratch.path }, scratch.path)
    const [changes] = await Promise.all([changesBetween(git, from, to), git.run(['read-tree', onto])])
    const { merged, conflicts } = await replay(git, scratch, { changes, from, onto })
    if (conflicts.length > 0) return { conflicts: conflicts.map(({ path }) => readable(path)) }
    await editIndex(git, merged)
    const tree = await git.text(['write-tree'])

    // Where one side has a file and the other a folder, the index has just dropped one of them.
    const meant = new Set(merged.map(({ path }) => path))
    const dropped = (await git.fields(['diff-tree', '-r', '-z', '--name-only', onto, tree])).filter(
      (path) => !meant.has(path),
    )
    const clashes = dropped.map((path) => parentsOf(path).find((parent) => meant.has(parent)) ?? path)
    return clashes.length > 0 ? { conflicts: [...new Set(clashes)].map(readable) } : { tree }
  })
}
