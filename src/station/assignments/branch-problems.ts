import { codeOf, messageOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { Core } from '../kernel/core.ts'

/** Refusals that another attempt would only repeat. Each tells the user what to do instead. */
const finalCodes = [
  'bad-branch',
  'branch-exists',
  'branch-in-use',
  'history-missing',
  'code-incomplete',
  'no-checkout',
]

/** Whether making this assignment's, task's or plan's branch has failed, and is still worth another attempt. */
export const isBranchRetryDue = ({ localStore, environment }: Core, id: string): boolean =>
  (localStore.get('landing', id)?.retryUntil ?? 0) > environment.now() && !localStore.get('applied', id)

/** Notes why a branch could not be made. Throws the error again unless it is final, so that a reconciler retries. */
export async function noteBranchProblem(
  { localStore, environment }: Core,
  id: string,
  error: unknown,
): Promise<void> {
  const problem = messageOf(error)
  if (finalCodes.includes(codeOf(error) ?? '')) return localStore.put('landing', id, { problem })
  const nowMs = environment.now()
  const earlier = localStore.get('landing', id)?.retryUntil ?? 0
  await localStore.put('landing', id, {
    problem,
    retryUntil: earlier > nowMs ? earlier : nowMs + limits.branchRetryMs,
  })
  throw error
}
