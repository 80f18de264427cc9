import { CrewError } from '../../base/errors.ts'
import { captureTree, copyIndex } from './capture.ts'
import { openRepository, type Repository } from './checkout.ts'
import { type Commit, commitsOf, createCommit, readCommits } from './commits.ts'
import { type Git, unlessGitFailed } from './git.ts'
import { copyIntoStore } from './pack-writer.ts'
import { readable } from './paths.ts'
import type { ProjectStore } from './project-store.ts'
import type { Scratch } from './scratch.ts'
import { looksSecret } from './secrets.ts'
import type { Checkout, Snapshot, SnapshotOptions } from './types.ts'
import { explainMissingObjects, refusePointers } from './unsupported.ts'

/** The code that a summons or a verdict is about, before anything is kept. */
interface CapturedCode {
  repository: Repository
  scratch: Scratch
  /** The user's git, seeing the store's objects too and writing only to the scratch folder. */
  git: Git
  head: Commit | undefined
  /** Undefined for the working tree. */
  named: Commit | undefined
  tree: string
  heldBack: string[]
}

export function findTree(store: ProjectStore, checkout: Checkout, ref: string | undefined): Promise<string> {
  return withCapturedCode(store, checkout, ref, async ({ tree }) => tree)
}

export function takeSnapshot(
  store: ProjectStore,
  checkout: Checkout,
  options: SnapshotOptions,
): Promise<{ snapshot: Snapshot; heldBack: string[] }> {
  return withCapturedCode(store, checkout, options.ref, async (code) => {
    const base = await chooseBase(code, options.base)
    const commit = code.named?.id ?? (await commitWorkingTree(store, code))
    const snapshot = { commit, tree: code.tree, base }
    await copyIntoStore(store, code.scratch, commitsOf(snapshot)).catch((error) =>
      explainMissingObjects(code.repository, error),
    )
    await store.keepSnapshot(snapshot)
    return { snapshot, heldBack: code.heldBack }
  })
}

async function withCapturedCode<T>(
  store: ProjectStore,
  checkout: Checkout,
  ref: string | undefined,
  use: (code: CapturedCode) => Promise<T>,
): Promise<T> {
  const repository = await openRepository(checkout)
  await store.create(repository.format)
  return store.scratch(async (scratch) => {
    const git = await scratch.borrow(repository.git, [repository.objects, store.objects])
    await copyIndex(repository.index, scratch.index)
    const [head] = await readCommits(git, ['HEAD'])
    const named = ref === undefined ? undefined : await resolveCommit(git, ref)
    const { tree, leftOut } = named
      ? { tree: named.tree, leftOut: [] }
      : await captureTree(git, (path, tracked) => !tracked && looksSecret(path))
    await refusePointers(git, tree)
    return use({ repository, scratch, git, head, named, tree, heldBack: leftOut.map(readable) })
  })
}

async function resolveCommit(git: Git, ref: string): Promise<Commit> {
  const id = await git
    .text(['rev-parse', '--quiet', '--verify', '--end-of-options', ref.replaceAll('\0', ' ')])
    .catch(unlessGitFailed)
  const [commit] = id ? await readCommits(git, [`${id}^{commit}`]) : []
  if (commit) return commit
  throw new CrewError(
    'unknown-ref',
    `${JSON.stringify(ref)} is not a commit in ${git.folder}. Give a branch, a tag or a commit id.`,
  )
}

async function commitWorkingTree(
  store: ProjectStore,
  { scratch, head, tree }: CapturedCode,
): Promise<string> {
  if (head?.tree === tree) return head.id
  // Using the parent's date makes the same files give the same commit, which a host may already hold.
  const commit = { tree, parent: head?.id, date: head?.date }
  return createCommit(scratch.enter(store.git), {
    ...commit,
    message: 'Uncommitted changes',
    author: 'crewmesh',
  })
}

async function chooseBase({ git, head, named }: CapturedCode, base: string | undefined): Promise<string> {
  if (base !== undefined) return (await resolveCommit(git, base)).id
  if (named === undefined) return head?.id ?? ''
  const fork = head && (await git.text(['merge-base', named.id, head.id]).catch(unlessGitFailed))
  if (fork && fork !== named.id) return fork
  const [parent] = await readCommits(git, named.parents.slice(0, 1))
  return parent?.id ?? ''
}
