import type { ErrorCode } from '../../base/error-codes.ts'
import { CrewError, messageOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { Core } from '../kernel/core.ts'

/** Refusals that another attempt would only repeat. Each tells the user what to do instead. */
const finalCodes: ErrorCode[] = [
  'bad-branch',
  'branch-exists',
  'branch-in-use',
  'history-missing',
  'code-incomplete',
  'no-checkout',
]

/** Whether delivering an assignment's or a workflow's branch has failed, and should be tried again. */
export const isBranchRetryDue = ({ localStore, environment }: Core, id: string): boolean =>
  (localStore.get('landing', id)?.retryUntil ?? 0) > environment.now() && !localStore.get('applied', id)

/**
 * Stores why a branch could not be made. Rethrows the error unless it is final, so that a reconciler retries.
 */
export async function storeBranchProblem(
  { localStore, environment }: Core,
  id: string,
  error: unknown,
): Promise<void> {
  const problem = messageOf(error)
  if (error instanceof CrewError && finalCodes.includes(error.code))
    return localStore.put('landing', id, { problem })
  const nowMs = environment.now()
  const earlier = localStore.get('landing', id)?.retryUntil ?? 0
  await localStore.put('landing', id, {
    problem,
    retryUntil: earlier > nowMs ? earlier : nowMs + limits.branchRetryMs,
  })
  throw error
}
