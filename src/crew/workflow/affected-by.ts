import type { Entry } from '../../log/entry.ts'
import { kinds } from '../kernel/kinds.ts'

const { message, receipt, memory, forgetting, channel, threadNote } = kinds
const unrelatedKinds = new Set(
  [message, receipt, memory, forgetting, channel, threadNote].map(({ code }) => code),
)

/** Which workflows a record can affect. The answer is `all` unless its kind is known to affect fewer. */
export function workflowsAffectedBy(entry: Entry): 'none' | 'all' | 'approved-plans' | { work: string } {
  if (unrelatedKinds.has(entry.record.kind)) return 'none'
  if (kinds.claim.of(entry) || kinds.unclaim.of(entry)) return 'approved-plans'
  if (kinds.task.of(entry) || kinds.plan.of(entry)) return { work: entry.id }
  const step = kinds.step.of(entry)
  // A step with a snapshot can affect any workflow, since workflows can share a tree and the verdicts on it.
  return step && !step.snapshot ? { work: step.work } : 'all'
}
