import { stat } from 'node:fs/promises'
import { join } from 'node:path'
import type { ProjectStore } from './project-store.ts'
import type { Scratch } from './scratch.ts'
import { refuseOversize } from './size.ts'

/** What a pack holds: `commits` and their files, without their history or anything in the `known` commits. */
export interface Selection {
  commits: string[]
  known: string[]
}

/** `--no-sparse` looks for known files everywhere, so that moving a folder does not send it again. */
export const packObjects = ['pack-objects', '--revs', '--quiet', '--no-sparse', '--delta-base-offset']

export function revisionsOf({ commits, known }: Selection): string {
  const excluded = known.flatMap((commit) => [`^${commit}`, `^${commit}^{tree}`])
  return `${[...commits, ...excluded].join('\n')}\n`
}

/** Writes a pack for a peer. An edited file goes as a delta against the version that the peer has. */
export async function writePack(store: ProjectStore, selection: Selection, file: string): Promise<void> {
  await store.scratch(async (scratch) => {
    const git = await scratch.cutHistory(store.git, [...selection.commits, ...selection.known])
    await git.run([...packObjects, '--thin', '--shallow', '--stdout'], {
      input: revisionsOf(selection),
      outputFile: file,
    })
  })
  refuseOversize((await stat(file)).size)
}

/** Copies commits from a scratch folder into the store, so that the store does not depend on the checkout. */
export async function copyIntoStore(store: ProjectStore, scratch: Scratch, commits: string[]): Promise<void> {
  const known = await store.held([...commits, ...(await store.latest())])
  if (commits.every((commit) => known.includes(commit))) return
  const git = await scratch.cutHistory(scratch.enter(store.git), [...commits, ...known])
  const input = revisionsOf({ commits, known })
  refuseOversize(Number(await git.text(['rev-list', '--objects', '--disk-usage', '--stdin'], { input })))
  await git.run([...packObjects, join(store.objects, 'pack', 'pack')], { input })
}
