import { approvals, approve, deny } from './approvals.ts'
import { apply, assignments, diff, followAssignment, release, screen, wait } from './assignments.ts'
import { followHistory, history } from './history.ts'
import { awaitReply, delivery, followInbox, inbox, message } from './mail.ts'
import { memoryOperations } from './memory.ts'
import { list, personaAdd, personaEdit, personaRemove, personaShow } from './personas.ts'
import { reportClose, reportList, reportOpen, reportRead, reportShow, reportWrite } from './reports.ts'
import { invite, status, stop } from './stations.ts'
import { summon } from './summon.ts'
import { verdict, verdictCheck, verdictList, verdictWithdraw } from './verdicts.ts'

/** Everything that a station can be asked to do. The socket, the typed client and the CLI all derive from this. */
export const operations = {
  ...{ status, invite, stop },
  ...{ personaAdd, personaEdit, personaShow, personaRemove, list },
  ...{ summon, assignments, wait, followAssignment, screen, release, diff, apply },
  ...{ approvals, approve, deny },
  ...{ message, delivery, awaitReply, inbox, followInbox, history, followHistory },
  ...{ reportOpen, reportWrite, reportClose, reportList, reportShow, reportRead },
  ...{ verdict, verdictList, verdictWithdraw, verdictCheck },
  ...memoryOperations,
}

export type Operations = typeof operations
