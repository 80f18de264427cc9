import { fork } from 'node:child_process'
import { existsSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import { CrewError, codeOf, receivedError } from '../base/errors.ts'
import { homeLayout, resolveHome } from '../base/home.ts'
import { limits } from '../base/limits.ts'
import type { becomeStation } from '../station/daemon.ts'
import type { OnProgress } from '../station/members/enrolment.ts'
import type { Launch, Launched, LaunchReply } from '../station/server/launch.ts'
import { Connection } from './connection.ts'
import { hasGone } from './transport.ts'
import type { Output } from './types.ts'

type Options<As> = Omit<Extract<Launch, { as: As }>, 'as' | 'home'> & { home?: string | undefined }
export type Started = Launched & { alreadyRunning?: true }

const stationModule = (name: string) => new URL(`../../dist/station/${name}.js`, import.meta.url)
export const stationNodeOptions = [
  // A young generation this large lets a page of segments be collected there, without being copied twice.
  '--max-semi-space-size=32',
  // V8's default of four threads for compiling and collecting would crowd out the station on a small machine.
  '--v8-pool-size=1',
]
const pollMs = 20

/** Resolves the home, and refuses a persona: whoever can start or found a station becomes its operator. */
export function requireOperatorHome(home: string | undefined): string {
  if (process.env.CREWMESH_TOKEN === undefined) return resolveHome(home)
  throw new CrewError(
    'forbidden',
    'Only the operator may start a station, and CREWMESH_TOKEN says that this is a persona.',
  )
}

function launchInBackground(launch: Launch, onProgress?: OnProgress): Promise<Launched> {
  const child = fork(stationModule('main'), {
    detached: true,
    stdio: 'ignore',
    cwd: '/',
    execArgv: stationNodeOptions,
  })
  child.send(launch)
  return new Promise<Launched>((resolve, reject) => {
    child.on('error', reject)
    let failure = {
      code: 'cannot-start',
      message: `The station ended as it started. See ${homeLayout(launch.home).logFile}.`,
    }
    child.on('message', (reply: LaunchReply) => {
      if ('launched' in reply) resolve(reply.launched)
      else if ('progress' in reply) onProgress?.(reply.progress)
      else failure = reply.error
    })
    // A failure is reported only once the child has gone, so that a retry finds the home and the port free.
    // This waits for `close` because `exit` may come before the child's last message.
    child.on('close', () => reject(receivedError(failure.code, failure.message)))
  }).finally(() => {
    if (child.connected) child.disconnect()
    child.unref()
  })
}

async function enrol(launch: Launch, onProgress?: OnProgress): Promise<Launched> {
  const listen = launch.listen ?? (process.env.CREWMESH_LISTEN || undefined)
  return launchInBackground({ ...launch, listen }, onProgress).catch((error) => {
    if (codeOf(error) !== 'locked') throw error
    throw new CrewError(
      'already-in-crew',
      `A station is already running in ${launch.home}. Use another --home for a second one.`,
    )
  })
}

/** Founds a crew and starts its first station in the background. */
export const init = async (options: Options<'init'> = {}): Promise<Launched> =>
  enrol({ ...options, as: 'init', home: requireOperatorHome(options.home) })

/** Joins a crew and starts the station. Resolves once it is admitted and holds the roster. */
export const join = async ({
  onProgress,
  ...options
}: Options<'join'> & { onProgress?: OnProgress }): Promise<Launched> =>
  enrol({ ...options, as: 'join', home: requireOperatorHome(options.home) }, onProgress)

function ignoreIfGone(error: unknown): undefined {
  if (!hasGone(error)) throw error
}

export async function statusIfRunning(home: string): Promise<Output<'status'> | undefined> {
  const readStatus = async () => {
    const connection = await Connection.open({ home, cwd: '/' })
    return connection.call<Output<'status'>>('status', {}).finally(() => connection.close())
  }
  // A home with a key but no settings may be in a crew. Only a station can tell, so it counts as stopped.
  return readStatus().catch((error) =>
    codeOf(error) === 'no-station' && existsSync(homeLayout(home).key) ? undefined : ignoreIfGone(error),
  )
}

/** Starts the station in the background, unless it is running. Resolves once it answers. */
export async function start(options: Options<'start'> = {}): Promise<Started> {
  const home = requireOperatorHome(options.home)
  const deadline = Date.now() + limits.lifecycleMs
  // If another process holds the home's lock, this polls until that station answers. It launches again only
  // now and then, in case the other process was stopping.
  for (let nextLaunch = 0; Date.now() < deadline; await delay(pollMs)) {
    const running = await statusIfRunning(home)
    if (running) {
      const { crew, station, listen, pid } = running
      if (options.announce)
        throw new CrewError('already-running', 'The station is running. Use `crewmesh restart --announce`.')
      if (options.listen === undefined || [listen, listen.replace(/\d+$/, '0')].includes(options.listen)) {
        return { crew, station, listen, pid, alreadyRunning: true }
      }
      throw new CrewError(
        'already-running',
        `The station is running on ${listen}. Move it with \`crewmesh restart --listen\`.`,
      )
    }
    if (Date.now() < nextLaunch) continue
    try {
      return await launchInBackground({ ...options, as: 'start', home })
    } catch (error) {
      if (codeOf(error) !== 'locked') throw error
      nextLaunch = Date.now() + limits.lifecycleMs / 10
    }
  }
  throw new CrewError(
    'locked',
    `Another process holds ${home} and does not answer. See ${homeLayout(home).logFile}.`,
  )
}

/** Runs the station in this process, which ends when the station stops. Resolves once it answers. */
export async function startInForeground(
  options: Options<'start'>,
  say: (text: string) => void,
): Promise<Launched> {
  const home = requireOperatorHome(options.home)
  const running = await statusIfRunning(home)
  if (running) {
    throw new CrewError(
      'already-running',
      `The station is already running (pid ${running.pid}). Run \`crewmesh stop\` first.`,
    )
  }
  // The import is by URL, so that no bundle or other user of the client ever loads the station's code.
  const daemon: { becomeStation: typeof becomeStation } = await import(stationModule('daemon').href)
  return (await daemon.becomeStation({ ...options, as: 'start', home }, say)).launched
}

/** Stops the station, and resolves once its process has gone. */
export async function stop(options: { home?: string | undefined } = {}): Promise<{ wasRunning: boolean }> {
  const connection = await Connection.open({ home: options.home, cwd: '/' }).catch(ignoreIfGone)
  if (!connection) return { wasRunning: false }
  try {
    const { pid } = connection
    // Another client may be stopping the station too, so it can go before it answers.
    await connection.call('stop', {}).catch(ignoreIfGone)
    const timedOut = delay(limits.lifecycleMs, true, { ref: false })
    if (await Promise.race([connection.closed, timedOut])) {
      throw new CrewError(
        'still-running',
        `The station (pid ${pid}) is still stopping. Ending that process loses nothing.`,
      )
    }
    // The station closes its sockets just before it exits. The wait for that is bounded, because a process
    // that has not been reaped looks alive for ever.
    for (let polls = 0; polls < 10 && isAlive(pid); polls++) await delay(pollMs)
  } finally {
    await connection.close()
  }
  return { wasRunning: true }
}

export async function restart(options: Options<'start'> = {}): Promise<Started> {
  await stop({ home: requireOperatorHome(options.home) })
  return start(options)
}

/** Restarts the station with a new key. It keeps its name and rank, and the old key leaves the crew. */
export async function rekey({
  force,
  ...options
}: {
  home?: string | undefined
  force?: boolean | undefined
} = {}): Promise<Started> {
  await start(options)
  const connection = await Connection.open({ home: options.home, cwd: '/' })
  await connection.call('rekeyPrepare', { force }).finally(() => connection.close())
  return restart(options)
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}
