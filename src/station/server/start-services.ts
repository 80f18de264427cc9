import pLimit from 'p-limit'
import { messageOf } from '../../base/errors.ts'
import { writeLauncher } from '../../host/process/index.ts'
import { serveJoins } from '../../mesh/join.ts'
import { Keeper } from '../assignments/agent-cap-service.ts'
import { Landings } from '../assignments/branch-delivery.ts'
import { Summoner } from '../assignments/expiry-service.ts'
import { Herald } from '../assignments/outcome-service.ts'
import { ClaimKeeper } from '../claims/expiry-service.ts'
import { Trails } from '../history/trail-service.ts'
import { Dispatcher } from '../hosting/scheduler.ts'
import { Postmaster } from '../mail/mailbox-service.ts'
import { Admissions } from '../members/admissions.ts'
import { announceAddresses } from '../members/enrolment.ts'
import { keepLifeline } from '../members/rejoin-file.ts'
import { advertise } from '../personas/publish.ts'
import { closeAbandonedReports } from '../reports/writer.ts'
import { Courier } from '../retention/blob-prefetch-service.ts'
import { Sweeper } from '../retention/gc-service.ts'
import { Eraser } from '../retention/redaction-service.ts'
import { Foreman } from '../workflow/driver-service.ts'
import type { Defer, Parts } from './open-core.ts'

/** What operations are given. */
export interface Station extends Parts {
  admissions: Admissions
  postmaster: Postmaster
  landings: Landings
  dispatcher: Dispatcher
  eraser: Eraser
  sweeper: Sweeper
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
  parts.crew.on('roster', attend(keepLifeline))
  await attend(keepLifeline)()
  defer(() => upkeep(() => {}))

  const admissions = new Admissions(parts)
  await serveJoins(parts.mesh, (station, request) => admissions.admit(station, request))
  const postmaster = new Postmaster(parts)
  defer(() => postmaster.sendReceipts())
  const landings = new Landings(parts)
  new Courier(parts, landings)
  const summoner = new Summoner(parts)
  defer(() => summoner.stop())
  const keeper = new Keeper(parts)
  defer(() => keeper.stop())
  const herald = new Herald(parts, landings)
  defer(() => herald.stop())
  const dispatcher = new Dispatcher({ ...parts, postmaster })
  defer(() => dispatcher.stop())
  const [eraser, sweeper] = [new Eraser(parts), new Sweeper(parts)]
  const station = { ...parts, admissions, postmaster, landings, dispatcher, eraser, sweeper, stop }
  for (const service of [eraser, sweeper, new Foreman(station), new ClaimKeeper(parts), new Trails(station)])
    defer(() => service.stop())
  return station
}
