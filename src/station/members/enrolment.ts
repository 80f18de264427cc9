import { randomBytes } from 'node:crypto'
import { hostname } from 'node:os'
import { CrewError, messageOf } from '../../base/errors.ts'
import { until } from '../../base/waiting.ts'
import { kinds, theOperator } from '../../crew/kernel/kinds.ts'
import { toName } from '../../crew/kernel/names.ts'
import { identityFromSeed } from '../../log/identity.ts'
import { Segment } from '../../log/segment.ts'
import { checkRun } from '../../log/validate.ts'
import type { Invite } from '../../mesh/invite.ts'
import { askToJoin } from '../../mesh/join.ts'
import type { Core, Defer } from '../kernel/core.ts'
import type { Job } from '../kernel/reconciler.ts'
import { Reconciler } from '../kernel/reconciler.ts'
import { salvage } from '../kernel/salvage.ts'
import { write } from '../kernel/write.ts'
import type { WithReplication } from './dependencies.ts'
import type { RejoinFile } from './rejoin-file.ts'

/** How many records a joining station has received so far. */
export interface LaunchProgress {
  records: number
}

export type OnProgress = (progress: LaunchProgress) => void

const defaultName = () => toName(hostname().split('.')[0] ?? '')

/** Founds a crew. Returns the recovery key, which is stored nowhere. */
export async function foundCrew(
  { log }: Core,
  names: { crew?: string | undefined; station?: string | undefined },
): Promise<string> {
  const seed = randomBytes(32)
  const stationName = names.station ?? defaultName()
  const facts = {
    crewName: names.crew ?? `${stationName}-crew`,
    stationName,
    recoveryKey: identityFromSeed(seed).station,
  }
  await write(log, theOperator, kinds.founding, facts)
  return `crewmesh-recovery-${seed.toString('hex')}`
}

/** Resolves once this station is admitted and has caught up with the inviter's log. */
export async function joinCrew(
  core: Core & WithReplication,
  invite: Invite,
  name: string | undefined,
  onProgress?: OnProgress,
): Promise<void> {
  const { log, crew, mesh, replicator } = core
  const welcome = await askToJoin(mesh, invite, {
    name: name ?? defaultName(),
    nameIsDefault: name === undefined,
  })
  const founding = checkRun([welcome.founding], { crew: invite.crew, isMember: () => false })
  if (typeof founding === 'string')
    throw new CrewError('bad-invite', 'The inviting station is not in the crew that the invite names.')
  core.fallback.credentials = welcome.credentials
  await log.ingest(founding)

  const brokeOff = (why: string) =>
    new CrewError(
      'unreachable',
      `The inviting station broke off before the roster arrived (${why}). Use the same invite again.`,
    )
  await mesh.dial(invite.station, invite.addresses).catch((error) => {
    throw brokeOff(messageOf(error))
  })
  const isOver = () => replicator.isCaughtUpWith(invite.station) || !mesh.linkTo(invite.station)
  const report = () => onProgress?.({ records: log.archive.forest.records })
  report()
  log.on('stored', report)
  await until(isOver, [
    [replicator, 'caughtUp'],
    [mesh, 'presence'],
  ]).finally(() => log.off('stored', report))
  if (!crew.roster.has(crew.self)) throw brokeOff('the link closed')
}

/**
 * Recovers from a damaged or lost log: salvages what it can, and takes from the rejoin file the credentials
 * and addresses that the station needs to reach its peers.
 */
export async function rejoin(
  core: Core & WithReplication,
  { founding, credentials, addresses }: RejoinFile,
  defer: Defer,
): Promise<void> {
  const { log, crew, replicator } = core
  if (log.crew === '') {
    const run = checkRun([founding], { crew: Segment.parse(founding).hash, isMember: () => false })
    if (typeof run !== 'string') await log.ingest(run)
  }
  const job: Job = { key: 'salvage', description: 'salvage the damaged log', run: () => salvage(core) }
  const reconciler = new Reconciler(core, job.description)
  defer(() => reconciler.stop())
  // Segments that follow a gap can be ingested only after peers have supplied the missing ones.
  if (!(await salvage(core)).isWhole) replicator.on('caughtUp', () => reconciler.request(job))
  Object.assign(core.fallback, {
    credentials,
    addresses: Object.fromEntries(Object.entries(addresses).filter(([id]) => !crew.roster.isOut(id))),
  })
}

export async function announceAddresses({ log, crew, mesh }: Core): Promise<void> {
  if (crew.roster.isOut(crew.self)) return
  const addresses = mesh.node.addresses.sort()
  if (addresses.join() !== crew.roster.addressesOf(crew.self).join())
    await write(log, theOperator, kinds.addresses, { addresses })
}
