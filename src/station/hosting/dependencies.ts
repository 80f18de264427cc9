import type { MailboxService } from '../mail/mailbox-service.ts'
import type { Parts } from '../server/open-core.ts'

/** What running an assignment takes. */
export interface Hosting extends Parts {
  mailboxes: MailboxService
}
