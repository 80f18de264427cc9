import { readdir } from 'node:fs/promises'
import { basename, join, resolve } from 'node:path'
import pLimit from 'p-limit'
import { limits } from '../../base/limits.ts'
import { applyChange } from './apply.ts'
import { createBranch } from './branch.ts'
import { type Combination, combine } from './combine.ts'
import { commitsOf, createCommit } from './commits.ts'
import { type Lease, Leases } from './leases.ts'
import { leaseFolder } from './open-worktree.ts'
import { receiveChange, receiveSnapshot, verifyChange } from './pack-reader.ts'
import { writePack } from './pack-writer.ts'
import { notHeld, ProjectStore } from './project-store.ts'
import { pruneCommits, pruneWorktrees } from './prune.ts'
import { findTree, takeSnapshot } from './snapshot.ts'
import { unlessMissing } from './state-file.ts'
import { advanceTarget } from './target.ts'
import type {
  Change,
  Checkout,
  Project,
  Snapshot,
  SnapshotOptions,
  Worktree,
  WorktreeOptions,
} from './types.ts'
import { LeasedWorktree } from './worktree.ts'

/** A station's code: what it has sent, received and produced. Use one instance for each home. */
export class CodeStore {
  readonly #gitFolder: string
  readonly #worktreeFolder: string
  readonly #leases: Leases
  readonly #stores = new Map<string, ProjectStore>()
  readonly #open = new Map<string, Worktree>()
  /** Serialises writes to users' repositories, because each must see the one before it. */
  readonly #inTurn = pLimit(1)

  #users = 0
  #lastUsedMs = 0
  #pruning: Promise<unknown> | undefined

  constructor(dirs: { git: string; worktrees: string }) {
    this.#gitFolder = resolve(dirs.git)
    this.#worktreeFolder = resolve(dirs.worktrees)
    this.#leases = new Leases(join(this.#gitFolder, 'leases'))
  }

  /** Keeps the working tree, or `ref`, in the store. A clean working tree's commit is HEAD itself. */
  async snapshot(
    checkout: Checkout,
    options: SnapshotOptions = {},
  ): Promise<{ snapshot: Snapshot; heldBack: string[] }> {
    return this.#using(() => takeSnapshot(this.#store(checkout.project.id), checkout, options))
  }

  /** The tree that `snapshot` would give, without keeping anything. */
  async treeOf(checkout: Checkout, ref?: string): Promise<string> {
    return this.#using(() => findTree(this.#store(checkout.project.id), checkout, ref))
  }

  /** Writes a pack of a snapshot, leaving out what a host that holds the `known` snapshots already has. */
  async pack(project: Project, snapshot: Snapshot, known: Snapshot[], file: string): Promise<void> {
    const store = this.#store(project.id)
    await this.#pruning
    const [held] = await Promise.all([store.held(known.flatMap(commitsOf)), store.require(snapshot)])
    await this.#using(() => writePack(store, { commits: commitsOf(snapshot), known: held }, file))
  }

  /**
   * Verifies and stores a peer's change. Fails with `bad-code`, or `code-incomplete` if the snapshot is not
   * held.
   */
  async importChange(project: Project, snapshot: Snapshot, change: Change, packFile: string): Promise<void> {
    await this.#using(() => receiveChange(this.#store(project.id), snapshot, change, packFile))
  }

  async createBranch(
    checkout: Checkout,
    snapshot: Snapshot,
    change: Change,
    branch: string,
    earlier: string[] = [],
  ): Promise<void> {
    const store = await this.#holderOf(checkout.project, snapshot, change)
    await this.#inTurn(() => createBranch(store, checkout, change, branch, earlier))
  }

  /** A patch for `git apply`, with binary files. `since` is an earlier snapshot to compare with. */
  async diff(project: Project, snapshot: Snapshot, change: Change, since = snapshot): Promise<Buffer> {
    const store = await this.#holderOf(project, snapshot, change)
    return store.git.run(['diff-tree', '--patch', '--binary', '--find-renames', since.commit, change.commit])
  }

  /** How a snapshot differs from its base: the paths, or a patch for reading. */
  async sinceBase(
    project: Project,
    { base, commit }: Omit<Snapshot, 'tree'>,
    form: 'paths' | 'patch',
  ): Promise<string> {
    if (!base || base === commit) return ''
    const flags = form === 'paths' ? ['-r', '-z', '--name-only'] : ['--patch', '--find-renames']
    return (await this.#store(project.id).git.run(['diff-tree', ...flags, base, commit])).toString()
  }

  /** Merges a change into the working tree. `files` are those that changed, relative to the root. */
  async apply(
    checkout: Checkout,
    snapshot: Snapshot,
    change: Change,
    since = snapshot,
  ): Promise<{ files: string[] }> {
    const store = await this.#holderOf(checkout.project, snapshot, change)
    await store.require(since)
    return this.#inTurn(() => applyChange(store, checkout, since, change))
  }

  /** The paths in which two commits or trees differ. A renamed file counts under both its names. */
  async changedFiles(project: Project, base: string, commit: string): Promise<string[]> {
    return (await this.sinceBase(project, { base, commit }, 'paths')).split('\0').filter(Boolean)
  }

  async combine(project: Project, commits: Record<'from' | 'to' | 'onto', string>): Promise<Combination> {
    return this.#using(() => combine(this.#store(project.id), commits))
  }

  /** Keeps a tree of the store as one commit, whose base is its parent. */
  async commit(
    project: Project,
    made: Record<'tree' | 'parent' | 'message' | 'author', string>,
  ): Promise<Snapshot> {
    const store = this.#store(project.id)
    const snapshot = { commit: await createCommit(store.git, made), tree: made.tree, base: made.parent }
    await store.keepSnapshot(snapshot)
    return snapshot
  }

  /** Points a branch at a commit that `commit` made. */
  async setBranch(checkout: Checkout, branch: string, snapshot: Snapshot, earlier: string[]): Promise<void> {
    await this.#inTurn(() =>
      createBranch(this.#store(checkout.project.id), checkout, snapshot, branch, earlier),
    )
  }

  async ship(checkout: Checkout, branch: string, snapshot: Snapshot): Promise<void> {
    await this.#inTurn(() => advanceTarget(this.#store(checkout.project.id), checkout, branch, snapshot))
  }

  async holds(project: Project, snapshot: Snapshot): Promise<boolean> {
    return this.#using(() => this.#store(project.id).holds(snapshot))
  }

  /**
   * Verifies and stores a peer's snapshot. Fails with `bad-code`, or `code-incomplete` if the pack needs
   * objects that are not held.
   */
  async receive(project: Project, snapshot: Snapshot, packFile: string): Promise<void> {
    await this.#using(() => receiveSnapshot(this.#store(project.id), snapshot, packFile))
  }

  async openWorktree(options: WorktreeOptions): Promise<Worktree> {
    const store = this.#store(options.project.id)
    return this.#worktreeOf(
      await this.#using(() => leaseFolder(store, this.#leases, this.#worktreeFolder, options)),
    )
  }

  /** The worktree of an assignment that was never closed, or was closed with work uncollected. */
  async recoverWorktree(assignment: string): Promise<Worktree | undefined> {
    const lease = await this.#leases.read(assignment)
    return lease && this.#worktreeOf(lease)
  }

  /**
   * Removes old worktrees, and old commits that are not in `kept`. A project that has a leased worktree keeps
   * all its commits.
   */
  async prune(kept: Set<string>, cutoffMs: number): Promise<{ worktrees: number; commits: number }> {
    const removed = { worktrees: 0, commits: 0 }
    // Code is stored just before a record names it, and is not in `kept` until then. So nothing is removed
    // while the store is in use, or soon after.
    if (this.#users > 0 || this.#lastUsedMs > Math.max(cutoffMs, Date.now() - limits.deadlineCheckMs))
      return removed
    const pruning = (async () => {
      const [taken, leases] = [await this.#leases.taken(), await this.#leases.all()]
      for (const id of await this.#projectIds()) {
        removed.worktrees += await pruneWorktrees(
          this.#store(id),
          join(this.#worktreeFolder, id),
          taken,
          cutoffMs,
        )
        if (!leases.some(({ project }) => project.id === id))
          removed.commits += await pruneCommits(this.#store(id), kept, cutoffMs)
      }
    })()
    this.#pruning = pruning.catch(() => {})
    await pruning
    return removed
  }

  async #using<T>(work: () => Promise<T>): Promise<T> {
    this.#users++
    try {
      await this.#pruning
      return await work()
    } finally {
      this.#users--
      this.#lastUsedMs = Date.now()
    }
  }

  async #projectIds(): Promise<string[]> {
    const names = (await readdir(this.#gitFolder).catch(unlessMissing)) ?? []
    return names.filter((name) => /^[0-9a-f]+\.git$/.test(name)).map((name) => basename(name, '.git'))
  }

  /** One object for each lease, so that a folder cannot be freed twice. */
  #worktreeOf(lease: Lease): Worktree {
    const forget = () => this.#open.delete(lease.assignment)
    const worktree =
      this.#open.get(lease.assignment) ??
      new LeasedWorktree(this.#store(lease.project.id), this.#leases, lease, forget)
    this.#open.set(lease.assignment, worktree)
    return worktree
  }

  #store(projectId: string): ProjectStore {
    const store = this.#stores.get(projectId) ?? new ProjectStore(this.#gitFolder, projectId)
    this.#stores.set(projectId, store)
    return store
  }

  /**
   * Finds the store that holds a change. It may be another project's, because a repository's id changes with
   * its first commit.
   */
  async #holderOf(project: Project, snapshot: Snapshot, change: Change): Promise<ProjectStore> {
    for (const id of new Set([project.id, ...(await this.#projectIds())])) {
      const [commit] = await this.#store(id).commits([change.commit])
      if (commit === undefined) continue
      verifyChange(commit, snapshot, change)
      return this.#store(id)
    }
    throw notHeld(change.commit)
  }
}
