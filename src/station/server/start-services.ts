import { writeLauncher } from '../../host/process/index.ts'
import { serveJoins } from '../../mesh/join.ts'
import type { WithToolCalls } from '../agent-tools/tool-list.ts'
import { AgentCapService } from '../assignments/agent-cap-service.ts'
import type { WithBranches } from '../assignments/branch-delivery.ts'
import { BranchDelivery } from '../assignments/branch-delivery.ts'
import { SummonsExpiryService } from '../assignments/expiry-service.ts'
import type { WithHostChooser } from '../assignments/host-chooser.ts'
import { HostChooser } from '../assignments/host-chooser.ts'
import { OutcomeService } from '../assignments/outcome-service.ts'
import { ClaimExpiryService } from '../claims/expiry-service.ts'
import { TrailService } from '../history/trail-service.ts'
import type { WithScheduler } from '../hosting/scheduler.ts'
import { Scheduler } from '../hosting/scheduler.ts'
import type { Defer, WithStop } from '../kernel/core.ts'
import type { WithRuns } from '../kernel/runs.ts'
import type { WithMailboxes } from '../mail/mailbox-service.ts'
import { MailboxService } from '../mail/mailbox-service.ts'
import type { WithAdmissions } from '../members/admissions.ts'
import { Admissions } from '../members/admissions.ts'
import { announceAddresses } from '../members/enrolment.ts'
import { keepContactsCurrent } from '../members/upkeep-service.ts'
import { advertise } from '../personas/publish.ts'
import { closeAbandonedReports } from '../reports/writer.ts'
import { BlobPrefetchService } from '../retention/blob-prefetch-service.ts'
import type { WithGcService } from '../retention/gc-service.ts'
import { GcService } from '../retention/gc-service.ts'
import type { WithRedactionService } from '../retention/redaction-service.ts'
import { RedactionService } from '../retention/redaction-service.ts'
import { WorkflowDriver } from '../workflow/driver-service.ts'
import type { OpenedCore } from './open-core.ts'

/**
 * Everything that a running station has. Only `server/` knows this type; each handler names the part that it
 * needs.
 */
export type Station = OpenedCore &
  WithAdmissions &
  WithMailboxes &
  WithBranches &
  WithHostChooser &
  WithRuns &
  WithScheduler &
  WithRedactionService &
  WithGcService &
  WithToolCalls &
  WithStop

/** Starts the station's background services. */
export async function startServices(core: OpenedCore, defer: Defer, stop: () => void): Promise<Station> {
  await Promise.all([
    announceAddresses(core),
    advertise(core),
    closeAbandonedReports(core),
    writeLauncher(core.layout.bin),
  ])

  await keepContactsCurrent(core, defer)

  const admissions = new Admissions(core)
  await serveJoins(core.mesh, (station, request) => admissions.admit(station, request))
  const started = <Service extends { stop(): unknown }>(service: Service): Service => {
    defer(() => service.stop())
    return service
  }
  // Services stop in reverse order, so the last receipts are sent after the scheduler has ended its runs.
  const mailboxes = new MailboxService(core)
  defer(() => mailboxes.sendReceipts())
  const shared = { ...core, mailboxes, branches: new BranchDelivery(core) }
  started(new BlobPrefetchService(shared))
  started(new SummonsExpiryService(core))
  started(new AgentCapService(core))
  started(new OutcomeService(shared))
  const scheduler = started(new Scheduler(shared))
  const station: Station = {
    ...shared,
    admissions,
    hostChooser: new HostChooser(core),
    scheduler,
    runs: scheduler,
    redactionService: started(new RedactionService(core)),
    gcService: started(new GcService(core)),
    toolCalls: new Map(),
    stop,
  }
  started(new WorkflowDriver(station))
  started(new ClaimExpiryService(core))
  started(new TrailService(station))
  return station
}
