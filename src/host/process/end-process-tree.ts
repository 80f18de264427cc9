import { setTimeout as delay } from 'node:timers/promises'
import { codeOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { ProcessTree } from './process-tree.ts'

/** SIGTERM, then SIGKILL after the grace period. Resolves once all are gone, or are past anyone's power to end. */
export async function endProcessTree(tree: ProcessTree): Promise<void> {
  const began = performance.now()
  const asked = new Set<number>()
  let wasEmpty = false
  for (;;) {
    const living = await tree.living()
    // One look can miss a process that forks and exits while the table is being read.
    if (living.length === 0 && wasEmpty) return
    wasEmpty = living.length === 0

    const elapsedMs = performance.now() - began
    const firstRound = asked.size === 0
    for (const { pid, parent } of living) {
      // What a member starts after SIGTERM is its tidying up, and is left alone while that member lives.
      const tidying = !firstRound && living.some((member) => member.pid === parent)
      if (elapsedMs > limits.stopGraceMs) signal(pid, 'SIGKILL')
      else if (asked.has(pid) || tidying) continue
      else signal(pid, 'SIGTERM')
      asked.add(pid)
    }
    if (elapsedMs > limits.stopGraceMs + limits.killWaitMs) return
    // Most programs go at once, so look often at first.
    await delay(Math.min(elapsedMs, limits.processPollMs))
  }
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name)
  } catch (error) {
    // It has just gone, or it became another user's through sudo.
    if (codeOf(error) !== 'ESRCH' && codeOf(error) !== 'EPERM') throw error
  }
}
