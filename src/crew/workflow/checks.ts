import type { Check } from '../../base/generated/records.ts'
import type { Assignment } from '../assignments/assignment.ts'
import type { Crew } from '../kernel/crew.ts'

export interface CheckResult extends Check {
  state: 'passed' | 'failed' | 'missing' | 'running' | 'skipped' | 'waived'
  /** The assignment that decided it, or is running it. */
  run: Assignment | undefined
}

/**
 * A check's result on exactly this tree. Only a command's verdict counts, never an agent's. A command that
 * changed the tree fails the check, because it tested different code.
 */
export function checkResult(crew: Crew, check: Check, tree: string): CheckResult {
  const runs = crew.verdicts.on(tree).flatMap(({ entry }) => {
    const run = entry.record.assignment ? crew.assignments.get(entry.record.assignment) : undefined
    return run?.host === entry.station &&
      isRunOf(check, run) &&
      run.code?.snapshot.tree === tree &&
      run.verdict
      ? run
      : []
  })
  const failed = runs.find(({ verdict, change }) => verdict === 'REJECT' || change)
  const run = failed ?? runs.at(-1)
  return { ...check, run, state: failed ? 'failed' : run ? 'passed' : 'missing' }
}

export const isRunOf = (check: Check, { persona, acceptance }: Assignment): boolean =>
  persona === check.persona && acceptance?.facts.runtime === 'command'
