import pLimit from 'p-limit'
import { CrewError } from '../../base/errors.ts'
import { captureTree, copyIndex } from './capture.ts'
import { createCommit, formatOf } from './commits.ts'
import { notPersonasWork } from './copies.ts'
import { editIndex } from './edits.ts'
import type { Lease, Leases } from './leases.ts'
import { changesBetween, replay } from './merge.ts'
import { writePack } from './pack-writer.ts'
import type { ProjectStore } from './project-store.ts'
import { Slot } from './slot.ts'
import type { Change, CollectOptions, Worktree } from './types.ts'

export class LeasedWorktree implements Worktree {
  readonly path: string
  readonly #store: ProjectStore
  readonly #leases: Leases
  readonly #slot: Slot
  readonly #onClose: () => void
  readonly #inTurn = pLimit(1)
  #lease: Lease
  #closed = false

  constructor(store: ProjectStore, leases: Leases, lease: Lease, onClose: () => void) {
    this.path = lease.path
    this.#store = store
    this.#leases = leases
    this.#slot = new Slot(store, lease.path)
    this.#lease = lease
    this.#onClose = onClose
  }

  markSetUp(): Promise<void> {
    return this.#whileOpen(async () => this.#update({ setUpTree: await this.#capture() }))
  }

  collect({ message, author, packFile }: CollectOptions): Promise<Change | undefined> {
    return this.#whileOpen(async () => {
      const { snapshot, collected } = this.#lease
      const tree = await this.#personasTree()
      if (tree === snapshot.tree) return undefined
      // Collecting again after a crash gives the commit that may have been announced already.
      const change = collected?.tree === tree ? collected : await this.#commit(tree, message, author)
      await writePack(this.#store, { commits: [change.commit], known: [snapshot.commit] }, packFile)
      await this.#update({ collected: change })
      return change
    })
  }

  close(): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#closed) return
      const { snapshot, collected, savedTree, assignment } = this.#lease
      const occupied = savedTree === undefined && (await this.#slot.isOurs())
      // Work that is too large or unreadable to save stays in its folder, and the folder stays leased.
      const tree = occupied ? await this.#personasTree().catch(() => undefined) : (savedTree ?? snapshot.tree)
      if (tree === undefined) return this.#finish()

      if (tree === snapshot.tree || tree === collected?.tree) await this.#leases.remove(this.#lease)
      else if (savedTree === undefined) {
        await this.#commit(tree, `Uncollected work of assignment ${assignment}`, 'crewmesh')
        await this.#update({ savedTree: tree })
      }
      this.#finish()
      if (occupied) await this.#slot.replaceCopies([])
      if (savedTree === undefined) (await this.#leases.taken()).delete(this.path)
    })
  }

  #finish(): void {
    this.#closed = true
    this.#onClose()
  }

  #whileOpen<T>(work: () => Promise<T>): Promise<T> {
    return this.#inTurn(() => {
      if (this.#closed) throw new CrewError('worktree-closed', `${this.path} is closed. Recover it first.`)
      return work()
    })
  }

  async #update(fields: Partial<Lease>): Promise<void> {
    const lease = { ...this.#lease, ...fields }
    await this.#leases.write(lease)
    this.#lease = lease
  }

  async #commit(tree: string, message: string, author: string): Promise<Change> {
    const parent = this.#lease.snapshot.commit
    const change = { tree, commit: await createCommit(this.#store.git, { tree, parent, message, author }) }
    await this.#store.keepChange(change)
    return change
  }

  /** The snapshot with the persona's changes, and without those of set-up. */
  async #personasTree(): Promise<string> {
    const { snapshot, savedTree, setUpTree = snapshot.tree } = this.#lease
    if (savedTree !== undefined) return savedTree
    if (this.#lease.hasSetUp && this.#lease.setUpTree === undefined) return snapshot.tree
    const tree = await this.#capture()
    if (setUpTree === snapshot.tree) return tree
    return this.#store.scratch(async (scratch) => {
      const git = this.#store.gitFor(scratch.path, scratch.index)
      const changes = await changesBetween(git, setUpTree, tree)
      const { merged, conflicts } = await replay(git, scratch, {
        changes,
        from: setUpTree,
        onto: snapshot.tree,
      })
      await git.run(['read-tree', snapshot.tree])
      // Where the persona's changes conflict with set-up's, the persona's version of the file is kept whole.
      await editIndex(git, [...merged, ...conflicts])
      return git.text(['write-tree'])
    })
  }

  async #capture(): Promise<string> {
    if (!(await this.#slot.isOurs())) {
      throw new CrewError('worktree-lost', `The worktree ${this.path} was removed or replaced. Summon again.`)
    }
    const { copies, snapshot } = this.#lease
    return this.#store.scratch(async (scratch) => {
      await copyIndex(this.#slot.index, scratch.index)
      const git = this.#store.gitFor(this.path, scratch.index)
      return (await captureTree(git, notPersonasWork(this.path, copies, formatOf(snapshot.commit)))).tree
    })
  }
}
