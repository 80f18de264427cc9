import { setTimeout as delay } from 'node:timers/promises'
import { codeOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { ProcessTree } from './process-tree.ts'

/**
 * Sends SIGTERM to a process tree, then SIGKILL after the grace period. Resolves once every process is gone,
 * or has survived SIGKILL for `limits.killWaitMs`.
 */
export async function endProcessTree(tree: ProcessTree): Promise<void> {
  const began = performance.now()
  const asked = new Set<number>()
  let wasEmpty = false
  for (;;) {
    const living = await tree.living()
    // The tree must be empty twice, because one scan can miss a process that forks and exits meanwhile.
    if (living.length === 0 && wasEmpty) return
    wasEmpty = living.length === 0

    const elapsedMs = performance.now() - began
    const firstRound = asked.size === 0
    for (const { pid, parent } of living) {
      // A child that appears after SIGTERM is probably cleaning up, so it gets none while its parent lives.
      const tidying = !firstRound && living.some((member) => member.pid === parent)
      if (elapsedMs > limits.stopGraceMs) signal(pid, 'SIGKILL')
      else if (asked.has(pid) || tidying) continue
      else signal(pid, 'SIGTERM')
      asked.add(pid)
    }
    if (elapsedMs > limits.stopGraceMs + limits.killWaitMs) return
    // Most programs exit at once, so poll often at first.
    await delay(Math.min(elapsedMs, limits.processPollMs))
  }
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name)
  } catch (error) {
    // The process has just exited, or belongs to another user after sudo.
    if (codeOf(error) !== 'ESRCH' && codeOf(error) !== 'EPERM') throw error
  }
}
