import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { CrewError } from '../../base/errors.ts'
import { openRepository } from './checkout.ts'
import { readCommits } from './commits.ts'
import { Git, unlessGitFailed } from './git.ts'
import { packObjects, revisionsOf, type Selection } from './pack-writer.ts'
import type { ProjectStore } from './project-store.ts'
import type { Change, Checkout } from './types.ts'

/** Creates a branch at a change, or moves it there if it is at one of the `earlier` commits. */
export async function createBranch(
  store: ProjectStore,
  checkout: Checkout,
  change: Change,
  branch: string,
  earlier: string[],
): Promise<void> {
  if (!existsSync(checkout.root))
    throw new CrewError(
      'no-repository',
      `${checkout.root} is not there. Bring it back, or use \`crewmesh apply\` where the project is now.`,
    )
  const git = Git.asUser(checkout.root)
  const ref = `refs/heads/${branch}`
  if ((await git.run(['check-ref-format', ref]).catch(unlessGitFailed)) === undefined) {
    throw new CrewError('bad-branch', `${JSON.stringify(branch)} is not a valid branch name. Choose another.`)
  }
  const tip = await tipOf(git, branch)
  if (tip === change.commit) return
  if (tip !== undefined) await requireMovable(git, branch, earlier.includes(tip))

  await copyCommit(store, checkout, change)
  try {
    // The old value makes git refuse a branch that has appeared or moved meanwhile.
    await git.run([
      'update-ref',
      '--no-deref',
      '-m',
      'crewmesh: result of an assignment',
      ref,
      change.commit,
      tip ?? '',
    ])
  } catch (error) {
    if ((await tipOf(git, branch)) !== change.commit) throw error
  }
}

/** Copies a commit from the store to the user's repository, with the ancestors that the repository lacks. */
export async function copyCommit(store: ProjectStore, checkout: Checkout, change: Change): Promise<void> {
  const { git, objects } = await openRepository(checkout)
  const selection = await lackedCommits(store, git, change)
  if (selection.commits.length > 0) {
    await store.scratch(async (scratch) => {
      const file = join(scratch.path, 'branch.pack')
      const both = await scratch.borrow(store.git, [store.objects, objects])
      const packer = await scratch.cutHistory(both, [...selection.commits, ...selection.known])
      await packer.run([...packObjects, '--stdout'], { input: revisionsOf(selection), outputFile: file })
      await git.run(['index-pack', '--stdin'], { inputFile: file })
    })
  }
}

export const tipOf = async (git: Git, branch: string) =>
  (await readCommits(git, [`refs/heads/${branch}`]))[0]?.id

/** The worktree that has a branch checked out, or ''. */
export const folderOn = (git: Git, branch: string) =>
  git.text(['for-each-ref', '--format=%(worktreepath)', `refs/heads/${branch}`])

async function requireMovable(git: Git, branch: string, isAtEarlierWork: boolean): Promise<void> {
  if (!isAtEarlierWork) {
    throw new CrewError(
      'branch-exists',
      `The branch ${branch} already exists with other commits. Rename it, or use \`crewmesh apply\`.`,
    )
  }
  // Moving a checked-out branch would make its worktree's files look like a revert of the new work.
  if (await folderOn(git, branch))
    throw new CrewError('branch-in-use', `The branch ${branch} is checked out. Use \`crewmesh apply\`.`)
}

/** Walks back through snapshots and earlier changes to the commits that the user's repository has. */
async function lackedCommits(store: ProjectStore, git: Git, change: Change): Promise<Selection> {
  const selection: Selection = { commits: [], known: [] }
  const pending = new Set([change.commit])
  for (const id of pending) {
    const [[theirs], [ours]] = await Promise.all([readCommits(git, [id]), store.commits([id])])
    if (!theirs && !ours) {
      throw new CrewError(
        'history-missing',
        `The change builds on commit ${id.slice(0, 12)}, which ${git.folder} does not have. ` +
          'Fetch that commit, or use `crewmesh apply`.',
      )
    }
    selection[theirs ? 'known' : 'commits'].push(id)
    if (!theirs) for (const parent of ours?.parents ?? []) pending.add(parent)
  }
  return selection
}
