import type { WithScreens } from '../assignments/screens.ts'
import type { Core } from '../kernel/core.ts'
import type { WithDefinitions } from '../kernel/definitions.ts'
import type { WithTokens } from '../kernel/tokens.ts'
import type { WithMailboxes } from '../mail/mailbox-service.ts'

/** What it takes to run an assignment on its host. */
export type HostingDeps = Core & WithDefinitions & WithMailboxes & WithScreens & WithTokens
