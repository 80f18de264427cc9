import { readdir, rename } from 'node:fs/promises'
import { join } from 'node:path'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { type Commit, commitsOf, formatOf, readCommits } from './commits.ts'
import { GitError } from './git.ts'
import type { ProjectStore } from './project-store.ts'
import type { Change, Snapshot } from './types.ts'

/** fsck errors that are ignored. They are harmless mistakes of old tools, and common in real repositories. */
const tolerated = [
  'zeroPaddedFilemode',
  'zeroPaddedDate',
  'badTimezone',
  'badEmail',
  'missingSpaceBeforeDate',
  'missingSpaceBeforeEmail',
  'missingNameBeforeEmail',
]

export async function receiveSnapshot(store: ProjectStore, snapshot: Snapshot, file: string): Promise<void> {
  if (!(await store.holds(snapshot))) {
    await store.create(formatOf(snapshot.commit))
    const ids = commitsOf(snapshot)
    await importPack(store, file, { ids, withoutHistory: ids, lacking: incomplete }, ([commit]) => {
      if (commit?.tree !== snapshot.tree) throw badCode('its files are not those that the summons names')
    })
  }
  await store.keepSnapshot(snapshot)
}

export async function receiveChange(
  store: ProjectStore,
  snapshot: Snapshot,
  change: Change,
  file: string,
): Promise<void> {
  await store.require(snapshot)
  const [held] = await store.commits([change.commit])
  if (held) verifyChange(held, snapshot, change)
  else {
    const expected = { ids: [change.commit], withoutHistory: [snapshot.commit], lacking: badCode }
    await importPack(store, file, expected, ([commit]) => verifyChange(commit, snapshot, change))
  }
  await store.keepChange(change)
}

export function verifyChange(commit: Commit | undefined, snapshot: Snapshot, change: Change): void {
  if (commit?.tree !== change.tree) throw badCode('its files are not those that the result names')
  if (commit.parents.join() !== snapshot.commit) throw badCode('it is not one commit on top of the snapshot')
}

interface Expectation {
  ids: string[]
  withoutHistory: string[]
  /** The error for a pack that needs objects which neither it nor the store has. */
  lacking(reason: string): CrewError
}

/** A peer's pack is checked in a scratch folder, and reaches the store only if all of it is sound. */
function importPack(
  store: ProjectStore,
  file: string,
  { ids, withoutHistory, lacking }: Expectation,
  verify: (commits: (Commit | undefined)[]) => void,
): Promise<void> {
  return store.scratch(async (scratch) => {
    const git = await scratch.cutHistory(await scratch.borrow(store.git, [store.objects]), withoutHistory)
    const strict = `--strict=${tolerated.map((messageId) => `${messageId}=ignore`).join(',')}`
    await git
      .run(['index-pack', '--stdin', '--fix-thin', strict, `--max-input-size=${limits.codeBytes}`], {
        inputFile: file,
      })
      .catch((error) => {
        if (!(error instanceof GitError) || /No space left|quota exceeded/.test(error.stderr)) throw error
        const missing = /unresolved delta|did not receive expected object/.test(error.stderr)
        throw (missing ? lacking : badCode)(error.stderr)
      })
    const commits = await readCommits(git, ids)
    if (commits.includes(undefined)) throw lacking('a commit is missing')
    verify(commits)
    // Git takes a pack to exist once its index does, so the index moves last.
    const names = await readdir(join(scratch.objects, 'pack'))
    for (const suffix of ['.pack', '.idx']) {
      for (const name of names.filter((candidate) => candidate.endsWith(suffix))) {
        await rename(join(scratch.objects, 'pack', name), join(store.objects, 'pack', name))
      }
    }
  })
}

function badCode(reason: string): CrewError {
  return new CrewError('bad-code', `The code that arrived was refused: ${reason}. Summon again.`)
}

function incomplete(reason: string): CrewError {
  return new CrewError(
    'code-incomplete',
    `The code that arrived builds on code this station lacks (${reason}). It must be sent in full.`,
  )
}
