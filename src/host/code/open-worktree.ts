import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { CrewError } from '../../base/errors.ts'
import { formatOf } from './commits.ts'
import { checkCopy, placeCopy } from './copies.ts'
import type { Lease, Leases } from './leases.ts'
import type { ProjectStore } from './project-store.ts'
import { createPersonaRepository, resetFiles } from './reset.ts'
import { Slot } from './slot.ts'
import type { WorktreeOptions } from './types.ts'

/**
 * Leases and prepares the persona's first free folder. Folders are reused, so that ignored files such as
 * dependencies are still there from the last assignment.
 */
export async function leaseFolder(
  store: ProjectStore,
  leases: Leases,
  worktrees: string,
  options: WorktreeOptions,
): Promise<Lease> {
  const { project, persona, assignment, snapshot } = options
  const earlier = await leases.read(assignment)
  if (earlier) {
    throw new CrewError(
      'worktree-open',
      `Assignment ${assignment} already has work from ${earlier.path}. Recover and close that first.`,
    )
  }
  await store.require(snapshot)
  const copies = await Promise.all(options.copies.map((copy) => checkCopy(copy, formatOf(snapshot.commit))))
  const taken = await leases.taken()

  for (let number = 1; ; number++) {
    const slot = new Slot(store, join(worktrees, project.id, `${encodeURIComponent(persona)}-${number}`))
    if (taken.has(slot.path)) continue
    taken.add(slot.path)
    let lease: Lease | undefined
    try {
      const targets = copies.map(({ to }) => to)
      if (!(await prepare(store, slot, snapshot.tree, targets))) continue
      await createPersonaRepository(store, slot, { ...options, copies })
      for (const copy of copies) await placeCopy(slot.path, copy)
      const granted = { assignment, project, snapshot, copies, path: slot.path, hasSetUp: options.hasSetUp }
      await leases.write(granted)
      lease = granted
      return lease
    } finally {
      if (lease === undefined) taken.delete(slot.path)
    }
  }
}

/** Resets a slot to the tree. Returns false if the folder is not ours, or if it cannot be cleaned. */
async function prepare(store: ProjectStore, slot: Slot, tree: string, copies: string[]): Promise<boolean> {
  const reused = await slot.isOurs()
  if (!reused && !(await slot.create())) return false
  try {
    await slot.replaceCopies(copies)
    await resetFiles(store, slot, tree).catch(async () => {
      // Some build tools leave folders that not even their owner may write to.
      await promisify(execFile)('chmod', ['-R', 'u+rwX', slot.path])
      await resetFiles(store, slot, tree)
    })
    return true
  } catch (error) {
    if (reused) return false
    await slot.discard()
    throw error
  }
}
