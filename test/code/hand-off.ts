import { randomBytes } from 'node:crypto'
import { join } from 'node:path'
import { expect } from 'vitest'
import {
  type Checkout,
  CodeStore,
  findCheckout,
  type Snapshot,
  type Worktree,
} from '../../src/host/code/index.ts'
import type { Copy, SnapshotOptions } from '../../src/host/code/types.ts'
import { type Files, Repository, temporaryFolder } from '../support/repository.ts'

export const failure = (code: string, naming = '') => ({ code, message: expect.stringContaining(naming) })

export async function checkoutOf(folder: string): Promise<Checkout> {
  const checkout = await findCheckout(folder)
  if (!checkout) throw new Error(`${folder} is not in a repository`)
  return checkout
}

/** A summoner and a host, with packs passed by file as their stations would. */
export class HandOff {
  readonly home = temporaryFolder()
  readonly summoner = this.storeOf('summoner')
  host = this.storeOf('host')
  readonly packFile = join(this.home, 'pack')
  readonly checkout: Checkout

  constructor(checkout: Checkout) {
    this.checkout = checkout
  }

  static async from(repository: Repository, subfolder = ''): Promise<HandOff> {
    return new HandOff(await checkoutOf(repository.file(subfolder)))
  }

  static async of(files: Files): Promise<[HandOff, Repository]> {
    const repository = Repository.create(files)
    return [await HandOff.from(repository), repository]
  }

  get project() {
    return this.checkout.project
  }

  storeOf(station: string): CodeStore {
    return new CodeStore({
      git: join(this.home, station, 'git'),
      worktrees: join(this.home, station, 'work'),
    })
  }

  privateRepository(station: string): Repository {
    return new Repository(join(this.home, station, 'git', `${this.project.id}.git`))
  }

  async send(options?: SnapshotOptions, known: Snapshot[] = []): Promise<Snapshot> {
    const { snapshot } = await this.summoner.snapshot(this.checkout, options)
    await this.summoner.pack(this.project, snapshot, known, this.packFile)
    await this.host.receive(this.project, snapshot, this.packFile)
    return snapshot
  }

  /** Sends the working tree, unless given a snapshot, and opens it on the host. */
  async open(options: { snapshot?: Snapshot; copies?: Copy[]; persona?: string } = {}) {
    const { snapshot = await this.send(), copies = [], persona = 'forge' } = options
    const assignment = randomBytes(8).toString('hex')
    const worktree = await this.host.openWorktree({
      project: this.project,
      persona,
      assignment,
      snapshot,
      copies,
    })
    return { worktree, snapshot, assignment, folder: new Repository(worktree.path) }
  }

  collect(worktree: Worktree) {
    return worktree.collect({ message: 'Fix it', author: 'forge@buildbox', packFile: this.packFile })
  }

  /** Collects a change and imports it on the summoner. */
  async bringBack(worktree: Worktree | undefined, snapshot: Snapshot) {
    const change = worktree && (await this.collect(worktree))
    if (!change) throw new Error('Nothing was collected')
    await this.summoner.importChange(this.project, snapshot, change, this.packFile)
    const store = this.privateRepository('summoner')
    return {
      change,
      snapshot,
      summary: store.git('diff', '--name-status', snapshot.commit, change.commit).split('\n'),
      read: (path: string) => store.git('show', `${change.commit}:${path}`),
      apply: () => this.summoner.apply(this.checkout, snapshot, change),
      branch: (name = 'crew/fix') => this.summoner.createBranch(this.checkout, snapshot, change, name),
    }
  }

  /** A whole assignment, in which the persona writes these files or does this. */
  async assign(work: Files | ((folder: Repository) => void), snapshot?: Snapshot) {
    const opened = await this.open({ snapshot })
    if (typeof work === 'function') work(opened.folder)
    else opened.folder.write(work)
    const result = await this.bringBack(opened.worktree, opened.snapshot)
    await opened.worktree.close()
    return result
  }
}

/** Twelve lines, some replaced: long enough that edits at the two ends do not touch. */
export function lines(replaced: Record<number, string> = {}): string {
  return Array.from({ length: 12 }, (_, index) => `${replaced[index] ?? `line number ${index}`}\n`).join('')
}
