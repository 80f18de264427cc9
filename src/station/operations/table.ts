import { agentCheck } from './agent-check.ts'
import { approvals, approve, deny } from './approvals.ts'
import { assignments, followAssignment, screen, wait } from './assignments.ts'
import { apply, diff } from './changes.ts'
import { channelCreate, channelEdit, channelList } from './channels.ts'
import { claim, claimList, claimRelease } from './claims.ts'
import { attach, clear, release, reset, resume, shutup } from './controls.ts'
import { gc, redact } from './erasure.ts'
import { finish } from './finish.ts'
import { guestJoin, guestMail } from './guests.ts'
import { followHistory, history } from './history.ts'
import { instructionsSet, instructionsShow } from './instructions.ts'
import { recall, remember } from './learning.ts'
import { awaitReply, delivery, followInbox, inbox, message } from './mail.ts'
import { leave, rekeyPrepare, stationPromote, stationRemove } from './membership.ts'
import { memoryAdd, memoryEdit, memoryForget, memorySearch } from './memory.ts'
import { memoryExport, memoryImport } from './memory-transfer.ts'
import { offerMade, offers } from './offers.ts'
import { followOverview } from './overview.ts'
import { list, personaAdd, personaCheck, personaEdit, personaRemove, personaShow } from './personas.ts'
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
} from './plans.ts'
import { propose } from './proposals.ts'
import { tellInbox, tellOutcome, tellRoster, textReport } from './prose.ts'
import { reportClose, reportList, reportOpen, reportRead, reportShow, reportWrite } from './reports.ts'
import { invite, stop } from './stations.ts'
import { status } from './status.ts'
import { summon } from './summon.ts'
import { taskShip } from './task-ship.ts'
import { design, taskAdvance, taskCancel, taskHold } from './task-steps.ts'
import { taskWaive } from './task-waive.ts'
import { taskList, taskNew, taskShow } from './tasks.ts'
import { threadClose, threadList, threadPause, threadResume, threadShow, threadSummary } from './threads.ts'
import { toolCall, toolCancel, tools } from './tools.ts'
import { transfer } from './transfer.ts'
import { verdict, verdictCheck, verdictList, verdictWithdraw } from './verdicts.ts'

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
