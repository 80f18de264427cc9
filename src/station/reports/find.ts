import { CrewError } from '../../base/errors.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import type { Report } from '../../crew/reports/view.ts'
import type { Core } from '../kernel/core.ts'
import { assignmentNamed } from '../kernel/find-assignment.ts'

/** Finds a report by its own id, or by the id of the assignment that wrote it. */
export async function findReport(core: Core, prefix: string): Promise<Report> {
  const assignment = await assignmentNamed(core, prefix)
  const reportId = assignment
    ? assignment.report
    : (await core.crew.find('report', kinds.reportOpened, prefix)).entry.id
  const report = reportId && core.crew.reports.get(reportId)
  if (report) return report
  throw new CrewError('unknown-id', `Assignment ${prefix} has no report yet.`)
}
