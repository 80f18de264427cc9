import { approvalTools } from '../approvals/tools.ts'
import { assignmentTools } from '../assignments/tools.ts'
import { claimTools } from '../claims/tools.ts'
import { hostingTools } from '../hosting/tools.ts'
import type { DepsOf } from '../kernel/tool.ts'
import { mailTools } from '../mail/tools.ts'
import { memoryTools } from '../memory/tools.ts'
import { personaTools } from '../personas/tools.ts'
import { reportTools } from '../reports/tools.ts'
import { threadTools } from '../threads/tools.ts'
import { verdictTools } from '../verdicts/tools.ts'
import { workflowTools } from '../workflow/tools.ts'

/** The tools that models are offered, in the order in which they see them. */
export const toolList = {
  ...personaTools,
  ...mailTools,
  ...threadTools,
  ...assignmentTools,
  ...reportTools,
  ...verdictTools,
  ...memoryTools,
  ...hostingTools,
  ...approvalTools,
  ...workflowTools,
  ...claimTools,
}

/** All that the tools need between them. */
export type ToolDeps = DepsOf<typeof toolList>

export interface WithToolCalls {
  /** The abort controller of each running tool call, by the random id that its caller gave it. */
  toolCalls: Map<string | undefined, AbortController>
}
