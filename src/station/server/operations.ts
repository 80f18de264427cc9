import { guestJoin, guestMail } from '../agent-tools/guest-operations.ts'
import { toolCall, toolCancel, tools } from '../agent-tools/operations.ts'
import { tellInbox, tellOutcome, tellRoster, textReport } from '../agent-tools/text-operations.ts'
import { approvals, approve, deny } from '../approvals/operations.ts'
import { propose } from '../approvals/proposals.ts'
import { attach, clear, release, reset, resume, shutup } from '../assignments/control-operations.ts'
import { assignments, followAssignment, screen, wait } from '../assignments/operations.ts'
import { summon } from '../assignments/summon.ts'
import { transfer } from '../assignments/transfer-operations.ts'
import { claim, claimList, claimRelease } from '../claims/operations.ts'
import { followHistory, history } from '../history/operations.ts'
import { finish } from '../hosting/operations.ts'
import { awaitReply, delivery, followInbox, inbox, message } from '../mail/operations.ts'
import { invite, stop } from '../members/invite-operations.ts'
import { leave, rekeyPrepare, stationPromote, stationRemove } from '../members/operations.ts'
import { recall, remember } from '../memory/agent-operations.ts'
import { memoryExport, memoryImport } from '../memory/file-operations.ts'
import { memoryAdd, memoryEdit, memoryForget, memorySearch } from '../memory/operations.ts'
import { followOverview } from '../overview/operations.ts'
import { status } from '../overview/status.ts'
import { agentCheck } from '../personas/agent-check-operations.ts'
import {
  list,
  personaAdd,
  personaCheck,
  personaEdit,
  personaRemove,
  personaShow,
} from '../personas/operations.ts'
import { instructionsSet, instructionsShow } from '../projects/instruction-operations.ts'
import { offerMade, offers } from '../projects/operations.ts'
import {
  reportClose,
  reportList,
  reportOpen,
  reportRead,
  reportShow,
  reportWrite,
} from '../reports/operations.ts'
import { gc, redact } from '../retention/operations.ts'
import { channelCreate, channelEdit, channelList } from '../threads/channel-operations.ts'
import {
  threadClose,
  threadList,
  threadPause,
  threadResume,
  threadShow,
  threadSummary,
} from '../threads/operations.ts'
import { verdict, verdictCheck, verdictList, verdictWithdraw } from '../verdicts/operations.ts'
import { apply, diff } from '../workflow/diff-operations.ts'
import {
  planApprove,
  planCancel,
  planCheck,
  planDraft,
  planList,
  planRetry,
  planRun,
  planShow,
  planSynthesis,
} from '../workflow/plan-operations.ts'
import { taskList, taskNew, taskShow } from '../workflow/task-operations.ts'
import { taskShip } from '../workflow/task-ship.ts'
import { design, taskAdvance, taskCancel, taskHold } from '../workflow/task-step-operations.ts'
import { taskWaive } from '../workflow/task-waive-operations.ts'

/** Everything that a station can be asked to do. The socket, the typed client, the CLI and the MCP tools all derive from this. */
export const operations = {
  ...{ status, followOverview, invite, stop, stationRemove, stationPromote, leave, rekeyPrepare, redact, gc },
  ...{ personaAdd, personaEdit, personaShow, personaCheck, personaRemove, list },
  ...{ agentCheck, offers, offerMade, transfer },
  ...{ summon, assignments, wait, followAssignment, screen, diff, apply },
  ...{ release, clear, shutup, resume, reset, attach },
  ...{ approvals, approve, deny, instructionsSet, instructionsShow },
  ...{ tools, toolCall, toolCancel, guestJoin, guestMail },
  ...{ finish, propose, tellRoster, tellInbox, tellOutcome, textReport },
  ...{ message, delivery, awaitReply, inbox, followInbox, history, followHistory },
  ...{ reportOpen, reportWrite, reportClose, reportList, reportShow, reportRead },
  ...{ verdict, verdictList, verdictWithdraw, verdictCheck },
  ...{ memoryAdd, memorySearch, memoryEdit, memoryForget, memoryImport, memoryExport, remember, recall },
  ...{ taskNew, taskList, taskShow, taskAdvance, taskWaive, taskHold, taskCancel, taskShip, design },
  ...{ planCheck, planRun, planDraft, planList, planShow, planApprove, planRetry, planCancel, planSynthesis },
  ...{ claim, claimList, claimRelease },
  ...{ channelCreate, channelEdit, channelList },
  ...{ threadList, threadShow, threadPause, threadResume, threadClose, threadSummary },
}

export type Operations = typeof operations
