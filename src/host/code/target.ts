import { CrewError } from '../../base/errors.ts'
import { copyCommit, folderOn, tipOf } from './branch.ts'
import { Git, GitError, unlessGitFailed } from './git.ts'
import type { ProjectStore } from './project-store.ts'
import type { Checkout, Snapshot } from './types.ts'

// The target is the user's branch that work starts from and ships to.

const ask = ({ root }: Checkout, ...args: string[]) => Git.asUser(root).text(args).catch(unlessGitFailed)

/** A local branch and its tip. By default, the one that is checked out. */
export async function findTarget(
  checkout: Checkout,
  name?: string,
): Promise<{ branch: string; tip: string }> {
  const branch = name ?? (await ask(checkout, 'symbolic-ref', '--quiet', 'HEAD'))?.replace('refs/heads/', '')
  if (!branch)
    throw new CrewError('no-branch', 'No branch is checked out. Name the one to ship to with --target.')
  const isValid = (await ask(checkout, 'check-ref-format', `refs/heads/${branch}`)) !== undefined
  const tip = isValid && (await tipOf(Git.asUser(checkout.root), branch))
  if (tip) return { branch, tip }
  throw new CrewError(
    'no-branch',
    `${checkout.root} has no branch ${JSON.stringify(branch)} with a commit on it.`,
  )
}

/** The merge base of two commits or refs. Undefined if either is unknown, or they have none. */
export const forkOf = (checkout: Checkout, one: string, other: string): Promise<string | undefined> =>
  ask(checkout, 'merge-base', '--end-of-options', one, other)

/** Moves a branch from a snapshot's base to its commit. Git refuses if that would touch uncommitted work. */
export async function advanceTarget(
  store: ProjectStore,
  checkout: Checkout,
  branch: string,
  snapshot: Snapshot,
): Promise<void> {
  await copyCommit(store, checkout, snapshot)
  const git = Git.asUser(checkout.root)
  const folder = await folderOn(git, branch)
  const move = folder
    ? Git.asUser(folder).run([
        'merge',
        '--quiet',
        '--ff-only',
        '--no-squash',
        '--no-autostash',
        '--no-overwrite-ignore',
        snapshot.commit,
      ])
    : git.run(['update-ref', '-m', 'crewmesh: ship', `refs/heads/${branch}`, snapshot.commit, snapshot.base])
  await move.catch((error) => {
    if (!(error instanceof GitError)) throw error
    const paths = error.stderr.match(/(?<=^\t).+/gm)
    if (!paths) throw new CrewError('not-shipped', `Nothing was shipped: ${error.stderr}`)
    throw new CrewError(
      'uncommitted',
      `Nothing was shipped: it would overwrite your uncommitted work in ${paths.join(', ')}. Commit that or set it aside, and ship again.`,
    )
  })
}

/** The files of a commit's top folder that have these names, in any letter case. */
export async function topFiles({ root }: Checkout, commit: string, names: string[], mostBytes: number) {
  const git = Git.asUser(root)
  const listed = (await git.fields(['ls-tree', '-z', '--long', '--end-of-options', commit])).flatMap(
    (row) => {
      const [, mode, blob = '', bytes, name = ''] = /^(\d+) \w+ (\w+) +(\S+)\t(.*)$/s.exec(row) ?? []
      if (!names.includes(name.toLowerCase())) return []
      if (mode?.startsWith('100') && Number(bytes) <= mostBytes) return { name, blob }
      throw new CrewError('bad-file', `${name} must be a plain file of up to ${mostBytes / 1024} KiB.`)
    },
  )
  return Promise.all(
    listed.map(async ({ name, blob }) => ({ name, content: await git.run(['cat-file', 'blob', blob]) })),
  )
}
