import pLimit from 'p-limit'
import { messageOf } from '../../base/errors.ts'
import { writeLauncher } from '../../host/process/index.ts'
import { serveJoins } from '../../mesh/join.ts'
import { AgentCapService } from '../assignments/agent-cap-service.ts'
import { BranchDelivery } from '../assignments/branch-delivery.ts'
import { SummonsExpiryService } from '../assignments/expiry-service.ts'
import { OutcomeService } from '../assignments/outcome-service.ts'
import { ClaimExpiryService } from '../claims/expiry-service.ts'
import { TrailService } from '../history/trail-service.ts'
import { Scheduler } from '../hosting/scheduler.ts'
import { MailboxService } from '../mail/mailbox-service.ts'
import { Admissions } from '../members/admissions.ts'
import { announceAddresses } from '../members/enrolment.ts'
import { updateRejoinFile } from '../members/rejoin-file.ts'
import { advertise } from '../personas/publish.ts'
import { closeAbandonedReports } from '../reports/writer.ts'
import { BlobPrefetchService } from '../retention/blob-prefetch-service.ts'
import { GcService } from '../retention/gc-service.ts'
import { RedactionService } from '../retention/redaction-service.ts'
import { WorkflowDriver } from '../workflow/driver-service.ts'
import type { Defer, Parts } from './open-core.ts'

/** What operations are given. */
export interface Station extends Parts {
  admissions: Admissions
  mailboxes: MailboxService
  branches: BranchDelivery
  scheduler: Scheduler
  redactionService: RedactionService
  gcService: GcService
  /** Begins an orderly stop. */
  stop(): void
}

/** Starts everything that a member does by itself. */
export async function startServices(parts: Parts, defer: Defer, stop: () => void): Promise<Station> {
  await Promise.all([
    announceAddresses(parts),
    advertise(parts),
    closeAbandonedReports(parts),
    writeLauncher(parts.layout.bin),
  ])

  const upkeep = pLimit(1)
  const attend = (duty: (parts: Parts) => Promise<void>) => () =>
    upkeep(duty, parts).catch((error) => parts.say(messageOf(error)))
  parts.mesh.on('moved', attend(announceAddresses))
  parts.crew.on('roster', attend(updateRejoinFile))
  await attend(updateRejoinFile)()
  defer(() => upkeep(() => {}))

  const admissions = new Admissions(parts)
  await serveJoins(parts.mesh, (station, request) => admissions.admit(station, request))
  const mailboxes = new MailboxService(parts)
  defer(() => mailboxes.sendReceipts())
  const branches = new BranchDelivery(parts)
  new BlobPrefetchService(parts, branches)
  const summoner = new SummonsExpiryService(parts)
  defer(() => summoner.stop())
  const keeper = new AgentCapService(parts)
  defer(() => keeper.stop())
  const herald = new OutcomeService(parts, branches)
  defer(() => herald.stop())
  const scheduler = new Scheduler({ ...parts, mailboxes })
  defer(() => scheduler.stop())
  const [redactionService, gcService] = [new RedactionService(parts), new GcService(parts)]
  const station = { ...parts, admissions, mailboxes, branches, scheduler, redactionService, gcService, stop }
  for (const service of [
    redactionService,
    gcService,
    new WorkflowDriver(station),
    new ClaimExpiryService(parts),
    new TrailService(station),
  ])
    defer(() => service.stop())
  return station
}
