import * as agentTools from '../agent-tools/operations.ts'
import * as approvals from '../approvals/operations.ts'
import * as assignments from '../assignments/operations.ts'
import * as claims from '../claims/operations.ts'
import * as history from '../history/operations.ts'
import * as hosting from '../hosting/operations.ts'
import * as mail from '../mail/operations.ts'
import * as members from '../members/operations.ts'
import * as memory from '../memory/operations.ts'
import * as overview from '../overview/operations.ts'
import * as personas from '../personas/operations.ts'
import * as projects from '../projects/operations.ts'
import * as reports from '../reports/operations.ts'
import * as retention from '../retention/operations.ts'
import * as threads from '../threads/operations.ts'
import * as verdicts from '../verdicts/operations.ts'
import * as workflow from '../workflow/operations.ts'

/** Everything that a station can be asked to do. The socket and the typed client derive from this. */
export const operations = {
  ...members,
  ...projects,
  ...personas,
  ...reports,
  ...assignments,
  ...threads,
  ...mail,
  ...memory,
  ...hosting,
  ...claims,
  ...workflow,
  ...verdicts,
  ...approvals,
  ...history,
  ...retention,
  ...overview,
  ...agentTools,
}

export type Operations = typeof operations
