import { type Assignment, isAgent } from '../../crew/assignments/assignment.ts'
import { lines, quote, short } from '../../crew/kernel/quoting.ts'
import type { Core } from '../kernel/core.ts'
import { reportExcerpt } from '../reports/excerpts.ts'
import { describeAssignment } from './describe.ts'

// Describes assignments to a model. Any text that this station did not write itself is quoted.

/** An assignment's state in one line. It holds nobody else's words, so it needs no quoting. */
export function assignmentHeadline(core: Core, assignment: Assignment): string {
  const { id, persona, station, state, verdict, changed, branch } = describeAssignment(core, assignment)
  const status = `Assignment ${short(id)} of ${persona}@${station}: ${state}${verdict ? `, verdict ${verdict}` : ''}.`
  if (!changed) return status
  return `${status} It changed files${branch ? `, now on the branch ${branch}` : ''}; summon with ref ${short(id)} to hand them on.`
}

export async function renderResult(core: Core, assignment: Assignment): Promise<string> {
  const { id, code, report, end } = assignment
  const { reason } = describeAssignment(core, assignment)
  const verdicts = core.crew.verdicts
    .on(code?.snapshot.tree ?? id)
    .filter(({ entry }) => entry.record.assignment === id && entry.station === assignment.host)
  return lines(
    assignmentHeadline(core, assignment),
    reason && quote(reason),
    ...verdicts.map(({ entry, facts }) => `Its ${facts.pass ? 'PASS' : 'REJECT'}:\n${quote(entry.text)}`),
    // A command's report is excerpted from its end, because the last lines hold the outcome.
    end && report && `Its report:\n${await reportExcerpt(core, report, isAgent(assignment) ? 0 : 'end')}`,
  )
}
