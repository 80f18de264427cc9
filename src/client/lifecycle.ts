import { fork } from 'node:child_process'
import { existsSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import { CrewError, codeOf } from '../base/errors.ts'
import { homeLayout, resolveHome } from '../base/home.ts'
import { limits } from '../base/limits.ts'
import type { becomeStation } from '../station/daemon.ts'
import type { Launch, Launched, LaunchReply } from '../station/launch.ts'
import { Connection } from './connection.ts'
import type { Output } from './types.ts'

type Options<As> = Omit<Extract<Launch, { as: As }>, 'as' | 'home'> & { home?: string | undefined }
export type Started = Launched & { alreadyRunning?: true }

const stationModule = (name: string) => new URL(`../../dist/station/${name}.js`, import.meta.url)
const pollMs = 20

/** A persona that could start or found a station would be its operator. */
function asOperator(home: string | undefined): string {
  if (process.env.CREWMESH_TOKEN === undefined) return resolveHome(home)
  throw new CrewError(
    'forbidden',
    'Only the operator may start a station, and CREWMESH_TOKEN says that this is a persona.',
  )
}

function inBackground(launch: Launch): Promise<Launched> {
  const child = fork(stationModule('main'), { detached: true, stdio: 'ignore', cwd: '/', execArgv: [] })
  child.send(launch)
  return new Promise<Launched>((resolve, reject) => {
    child.on('error', reject)
    child.on('message', (reply: LaunchReply) => {
      if ('launched' in reply) resolve(reply.launched)
      // Not before it has gone, so that a second attempt finds the home and the port free.
      else child.on('exit', () => reject(new CrewError(reply.error.code, reply.error.message)))
    })
    const died = new CrewError(
      'cannot-start',
      `The station ended as it started. See ${homeLayout(launch.home).logFile}.`,
    )
    child.on('close', () => reject(died))
  }).finally(() => {
    if (child.connected) child.disconnect()
    child.unref()
  })
}

async function enrol(launch: Launch): Promise<Launched> {
  return inBackground(launch).catch((error) => {
    if (codeOf(error) !== 'locked') throw error
    throw new CrewError(
      'already-in-crew',
      `A station is already running in ${launch.home}. Use another --home for a second one.`,
    )
  })
}

/** Founds a crew and starts its first station in the background. */
export const init = async (options: Options<'init'> = {}): Promise<Launched> =>
  enrol({ ...options, as: 'init', home: asOperator(options.home) })

/** Joins a crew and starts the station. Resolves once it is admitted and holds the roster. */
export const join = async (options: Options<'join'>): Promise<Launched> =>
  enrol({ ...options, as: 'join', home: asOperator(options.home) })

async function openIfRunning(home: string): Promise<Connection | undefined> {
  return Connection.open({ home, cwd: '/' }).catch((error) => {
    // For a moment during a start, the new socket is there and the old token is still on file.
    const isStarting = codeOf(error) === 'bad-token' && process.env.CREWMESH_TOKEN === undefined
    if (codeOf(error) !== 'station-stopped' && !isStarting) throw error
    return undefined
  })
}

/** Starts the station in the background, unless it is running. Resolves once it answers. */
export async function start(options: Options<'start'> = {}): Promise<Started> {
  const home = asOperator(options.home)
  const deadline = Date.now() + limits.lifecycleMs
  // After losing a race to start, wait for the winner; only now and then try again, in case it was stopping.
  for (let nextLaunch = 0; Date.now() < deadline; await delay(pollMs)) {
    const running = await openIfRunning(home)
    if (running) {
      const { crew, station, listen, pid } = await running
        .call<Output<'status'>>('status', {})
        .finally(() => running.close())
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
      return await inBackground({ ...options, as: 'start', home })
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
  const home = asOperator(options.home)
  if (!existsSync(homeLayout(home).settings)) await Connection.open({ home })
  // By URL, so that nothing else that uses the client ever loads the station.
  const daemon: { becomeStation: typeof becomeStation } = await import(stationModule('daemon').href)
  return (await daemon.becomeStation({ ...options, as: 'start', home }, say)).launched
}

/** Resolves once the station's process has gone. */
export async function stop(options: { home?: string | undefined } = {}): Promise<{ wasRunning: boolean }> {
  const connection = await openIfRunning(resolveHome(options.home))
  if (!connection) return { wasRunning: false }
  try {
    const { pid } = await connection.call<Output<'stop'>>('stop', {})
    const timedOut = delay(limits.lifecycleMs, true, { ref: false })
    if (await Promise.race([connection.closed, timedOut])) {
      throw new CrewError(
        'still-running',
        `The station (pid ${pid}) is still stopping. Ending that process loses nothing.`,
      )
    }
    // Its sockets close a moment before it ends. An unreaped process would answer for ever, so the wait is short.
    for (let polls = 0; polls < 10 && isAlive(pid); polls++) await delay(pollMs)
  } finally {
    await connection.close()
  }
  return { wasRunning: true }
}

export async function restart(options: Options<'start'> = {}): Promise<Started> {
  await stop({ home: asOperator(options.home) })
  return start(options)
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}
