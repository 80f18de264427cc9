import { rm } from 'node:fs/promises'
import { CrewError, messageOf, stackOf } from '../../base/errors.ts'
import { homeLayout } from '../../base/home.ts'
import { limits } from '../../base/limits.ts'
import { trusts } from '../../crew/assignments/access.ts'
import { Readiness } from '../../crew/assignments/readiness.ts'
import { Crew, viewsVersion } from '../../crew/kernel/crew.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { CodeStore } from '../../host/code/index.ts'
import { Definitions } from '../../host/definitions.ts'
import { realEnvironment } from '../../log/environment.ts'
import { identityFromSeed } from '../../log/identity.ts'
import { openLevelStore, repairLevelStore } from '../../log/level-store.ts'
import { Log } from '../../log/log.ts'
import { project } from '../../log/projection.ts'
import { isRecordId } from '../../log/record-id.ts'
import { Replicator } from '../../log/replicator.ts'
import type { Store } from '../../log/store.ts'
import { serveBlobs } from '../../mesh/blob-protocol.ts'
import { BlobStore } from '../../mesh/blob-store.ts'
import { Blobs } from '../../mesh/blobs.ts'
import type { MembershipSource } from '../../mesh/handshake.ts'
import { Mesh } from '../../mesh/mesh.ts'
import { Node, type NodeOptions } from '../../mesh/node.ts'
import type { WithScreens } from '../assignments/screens.ts'
import { Screens } from '../assignments/screens.ts'
import type { Core, Defer } from '../kernel/core.ts'
import type { WithDefinitions } from '../kernel/definitions.ts'
import type { WithGuests } from '../kernel/guests.ts'
import { Health } from '../kernel/health.ts'
import { LocalStore } from '../kernel/local-store.ts'
import { Locks } from '../kernel/locks.ts'
import type { Say } from '../kernel/log-file.ts'
import { openOrRecover } from '../kernel/salvage.ts'
import type { WithKeepTime } from '../kernel/settings.ts'
import type { WithTokens } from '../kernel/tokens.ts'
import { Tokens } from '../kernel/tokens.ts'
import type { WithIdentity, WithReplication } from '../members/dependencies.ts'

/**
 * The core, and the state that is opened with it. The services that `startServices` adds make it a `Station`.
 */
export type OpenedCore = Core &
  WithIdentity &
  WithReplication &
  WithDefinitions &
  WithTokens &
  WithScreens &
  WithGuests &
  WithKeepTime

export async function openCore(
  options: NodeOptions & { home: string; say: Say; logStore: Store; defer: Defer },
): Promise<OpenedCore> {
  const { home, say, logStore, defer } = options
  const layout = homeLayout(home)
  const openStore = async (folder: string, recover: (folder: string) => Promise<Store>) => {
    const store = await openOrRecover(
      () => openLevelStore(folder),
      say,
      () => recover(folder),
    )
    defer(() => store.close())
    return store
  }

  const identity = identityFromSeed(options.seed)
  const log = await Log.open(logStore, identity, realEnvironment)
  const localStore = new LocalStore(await openStore(layout.notes, repairLevelStore))
  const health = new Health()
  const projection = await project({
    log,
    store: await openStore(layout.views, (folder) =>
      rm(folder, { recursive: true }).then(() => openLevelStore(folder)),
    ),
    environment: realEnvironment,
    version: viewsVersion,
    create: (table) => new Crew(table, log.archive, identity.station),
    onError: (error) => say(`could not save the views: ${messageOf(error)}`),
    onFailure(error) {
      say(`${error.message}\n${stackOf(error.cause)}`)
      health.reportViewsFailure(error)
    },
  })
  const crew = projection.views
  for (const emitter of [log, crew])
    emitter.onListenerError = (error) => say(`a listener failed: ${stackOf(error)}`)
  defer(projection.close)
  defer(() => log.close())
  log.on('failed', (error) => say(error.message))

  const { roster } = crew
  const replicator = new Replicator(log, realEnvironment, (station) => roster.knows(station))
  replicator.setMaxListeners(0)
  replicator.on('rejected', (station, reason) =>
    say(`rejected segments from ${roster.nameOf(station)}: ${reason}`),
  )
  log.guard = ({ kind }) => {
    if (health.viewsFailure) return health.viewsFailure
    // A removed station may still use the recovery key, which writes admissions and removals.
    if (!roster.isOut(identity.station) || kind === kinds.admission.code || kind === kinds.removal.code)
      return undefined
    return new CrewError(
      'removed',
      'This station is no longer in the crew. It can still be read. To come back, join from a new home.',
    )
  }
  const fallback: WithReplication['fallback'] = { credentials: [], addresses: {} }
  const isOnlyInRejoinFile = (station: string) =>
    Object.hasOwn(fallback.addresses, station) && !roster.knows(station)
  const membership: MembershipSource = {
    self: identity.station,
    crew: () => log.crew,
    members: () => [
      ...roster.members.map(({ id }) => id),
      ...Object.keys(fallback.addresses).filter(isOnlyInRejoinFile),
    ],
    addressesOf(station) {
      const announced = roster.addressesOf(station)
      return announced.length > 0 ? announced : (fallback.addresses[station] ?? [])
    },
    isOut: (station) => roster.isOut(station),
    credentials: () =>
      roster.everyone.find(({ id }) => id === identity.station)?.credentials ?? fallback.credentials,
    accepts: (station, credentials) => isOnlyInRejoinFile(station) || roster.accepts(station, credentials),
  }
  const mesh = new Mesh(await Node.create(options), membership, replicator)
  mesh.on('notice', say)
  mesh.on('presence', (station) =>
    say(`${roster.nameOf(station)} is ${mesh.isOnline(station) ? 'online' : 'offline'}`),
  )
  crew.on('roster', () => {
    replicator.membershipChanged()
    mesh.redialAll()
  })
  defer(() => mesh.stop())
  defer(() => replicator.stop())

  const blobs = new Blobs(await BlobStore.open(layout.blobs), mesh)
  const screens = new Screens(layout.screens)
  await serveBlobs(mesh, blobs.store, (station, id, tail) => {
    const assignment = isRecordId(id) ? crew.assignments.get(id) : undefined
    return assignment && trusts(crew, assignment, station) ? screens.read(assignment, tail) : undefined
  })

  const code = new CodeStore({ git: layout.git, worktrees: layout.worktrees })
  const definitions = await Definitions.open(layout.personas)
  const tokens = new Tokens()
  return {
    home,
    layout,
    say,
    environment: realEnvironment,
    locks: new Locks(),
    health,
    identity,
    log,
    crew,
    replicator,
    mesh,
    blobs,
    code,
    definitions,
    localStore,
    tokens,
    screens,
    guests: new Map(),
    readiness: new Readiness({ log, crew, replicator }, realEnvironment),
    fallback,
    keepMs: limits.keepMs,
  }
}
