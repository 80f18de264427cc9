import { setTimeout as delay } from 'node:timers/promises'
import { CrewError, messageOf } from '../../base/errors.ts'
import { homeLayout } from '../../base/home.ts'
import { limits } from '../../base/limits.ts'
import { release } from '../../base/release.ts'
import { everyone } from '../../crew/kernel/names.ts'
import { Archive } from '../../log/archive.ts'
import { realEnvironment } from '../../log/environment.ts'
import { identityFromSeed } from '../../log/identity.ts'
import { defaultListen, formatEndpoint, parseAnnounced, parseEndpoint } from '../../mesh/address.ts'
import { parseInvite } from '../../mesh/invite.ts'
import type { Defer } from '../kernel/core.ts'
import { parseInput } from '../kernel/inputs.ts'
import type { Say } from '../kernel/log-file.ts'
import { openLogStore } from '../kernel/salvage.ts'
import { homeFormat, loadSeed, prepareHome, readSettings, writeSettings } from '../kernel/settings.ts'
import type { OnProgress } from '../members/enrolment.ts'
import { foundCrew, joinCrew, rejoin } from '../members/enrolment.ts'
import { readRejoinFile } from '../members/rejoin-file.ts'
import { finishRekey } from '../members/rekey.ts'
import { type Launch, type Launched, launchShape } from './launch.ts'
import { type OpenedCore, openCore } from './open-core.ts'
import { serveSocket, socketPathFor } from './socket.ts'
import { startServices } from './start-services.ts'

export interface Running {
  launched: Launched
  /** Resolves once the station has stopped, for whatever reason. */
  stopped: Promise<void>
  stop(): void
}

/** Brings a station up. If that fails, all that was opened is closed again. */
export async function boot(launch: Launch, say: Say, onProgress?: OnProgress): Promise<Running> {
  const undos: (() => unknown)[] = []
  const unwind = async () => {
    for (const undo of undos.reverse()) {
      await Promise.resolve()
        .then(undo)
        .catch((error) => say(`while stopping: ${messageOf(error)}`))
    }
  }
  const asked = Promise.withResolvers<void>()
  try {
    const launched = await bringUp(launch, say, (undo) => undos.push(undo), asked.resolve, onProgress)
    say(`${launched.station} is listening on ${launched.listen} (crewmesh ${release}, pid ${process.pid})`)
    return { launched, stop: asked.resolve, stopped: asked.promise.then(unwind).then(() => say('stopped')) }
  } catch (error) {
    await unwind()
    throw error
  }
}

async function bringUp(
  asked: Launch,
  say: Say,
  defer: Defer,
  stop: () => void,
  onProgress: OnProgress | undefined,
): Promise<Launched> {
  const launch = parseInput(launchShape, asked)
  const { home } = launch
  const layout = homeLayout(home)
  const invite = launch.as === 'join' ? parseInvite(launch.invite) : undefined
  const settings = await readSettings(layout)
  const listen = parseEndpoint(launch.listen ?? settings?.listen ?? defaultListen)

  const announce = launch.announce ?? settings?.announce
  const announced = announce?.map(parseAnnounced) ?? []

  await prepareHome(home)
  const logStore = await openLogStore(layout, say)
  defer(() => logStore.close())
  await finishRekey(layout, logStore)
  const rejoinFile = await readRejoinFile(layout)
  const { forest } = await Archive.open(logStore, realEnvironment)
  const seed = await loadSeed(layout, forest.branches.length === 0 && !rejoinFile)
  // A member has always written a record or a rejoin file. A home with neither holds at most the remains of
  // an interrupted join.
  const isMember = forest.heads(identityFromSeed(seed).station).length > 0 || rejoinFile !== undefined
  if (launch.as === 'start' && !isMember) throw notInCrew(home)
  if (launch.as !== 'start' && isMember) throw alreadyInCrew(home)
  if (!isMember) await logStore.clear()
  // The default address is not used, because it could expose a station that had been kept on loopback.
  else if (!settings && !launch.listen) throw settingsLost(layout.settings)

  const core = await openCore({
    home,
    say,
    logStore,
    defer,
    seed,
    listen,
    announce: announced,
    muxers: settings?.muxers ?? ['yamux', 'mplex'],
  })
  const { crew, mesh } = core
  core.keepMs = settings?.keepDays ? settings.keepDays * 24 * 3_600_000 : limits.keepMs
  if (rejoinFile) await rejoin(core, rejoinFile, defer)
  await mesh.start({ mdns: settings?.mdns })
  const bound = formatEndpoint(mesh.node.endpoint)
  if (launch.as === 'join' && invite) await joinCrew(core, invite, launch.station, onProgress)
  if (bound !== settings?.listen || launch.announce)
    await writeSettings(layout, { ...settings, format: homeFormat, listen: bound, announce })
  // The crew is founded after the settings are written, so that a crash never leaves a member without them.
  const recoveryKey = launch.as === 'init' ? await foundCrew(core, launch) : undefined

  loadMemories(core)
  core.tokens.socket = await socketPathFor(home)
  const station = await startServices(core, defer, stop)
  await serveSocket(station, defer)
  const dialled = mesh.dialAll().then(() => station.scheduler.noteEveryoneTried())
  // The start waits briefly for the dials, so that the first command sees who is online. Stations that are
  // offline cannot delay it beyond the limit.
  await Promise.race([dialled, delay(limits.firstDialsMs)])

  const launched = {
    crew: crew.roster.crewName,
    station: crew.roster.nameOf(crew.self),
    listen: bound,
    pid: process.pid,
  }
  return recoveryKey ? { ...launched, recoveryKey } : launched
}

/**
 * Loads the memory indexes now, so that the first summons or search does not wait for them. A damaged index
 * is logged, and does not stop the station from starting.
 */
function loadMemories({ crew, definitions, say }: OpenedCore): void {
  try {
    for (const name of [everyone, ...definitions.all.map(({ name }) => name)]) crew.memory.index(name).load()
  } catch (error) {
    say(messageOf(error))
  }
}

const notInCrew = (home: string) =>
  new CrewError('no-station', `${home} is not in a crew. Run \`crewmesh init\` or \`crewmesh join INVITE\`.`)

const settingsLost = (path: string) =>
  new CrewError(
    'bad-settings',
    `${path} is missing. Run \`crewmesh start --listen HOST:PORT\` to write it anew.`,
  )

const alreadyInCrew = (home: string) =>
  new CrewError(
    'already-in-crew',
    `${home} is already in a crew. Run \`crewmesh start\`, or use another --home.`,
  )
