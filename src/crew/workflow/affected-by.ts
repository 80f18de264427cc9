import type { Entry } from '../../log/entry.ts'
import { kinds } from '../kernel/kinds.ts'

const { message, receipt, memory, forgetting, channel, threadNote } = kinds
const beside = new Set([message, receipt, memory, forgetting, channel, threadNote].map(({ code }) => code))

/** The tasks and plans whose standing a record can change. Unless its kind is known to reach less far, that is all. */
export function workflowsAffectedBy(entry: Entry): 'none' | 'all' | 'approved-plans' | { work: string } {
  if (beside.has(entry.record.kind)) return 'none'
  if (kinds.claim.of(entry) || kinds.unclaim.of(entry)) return 'approved-plans'
  if (kinds.task.of(entry) || kinds.plan.of(entry)) return { work: entry.id }
  const step = kinds.step.of(entry)
  // Code can be shared with other work, and so can the verdicts on it.
  return step && !step.snapshot ? { work: step.work } : 'all'
}
