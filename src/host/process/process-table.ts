import { execFile } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { promisify } from 'node:util'
import { codeOf } from '../../base/errors.ts'

export interface RunningProcess {
  pid: number
  parent: number
  /** The session id on Linux, and the process group id elsewhere. */
  group: number
  /** The start time, in the system's own unit. It tells apart two processes that had the same pid. */
  started: number
  /** Whether the process was started with this NAME=VALUE. False if the system hides its environment. */
  hasVariable(entry: string): Promise<boolean>
}

/** Every process, or only the given one. Zombies are left out: some containers never reap them. */
export type ProcessTable = (onlyPid?: number) => Promise<RunningProcess[]>

/** Reads /proc, because slim Linux images have no `ps`. */
export const tableFromProc: ProcessTable = async (onlyPid) => {
  const pids = onlyPid ? [onlyPid] : readdirSync('/proc').map(Number).filter(Number.isInteger)
  return pids.flatMap((pid) => {
    // These fields follow the process's name, which is in parentheses and may hold any character.
    const fields = readStat(pid).split(') ').at(-1)?.split(' ') ?? []
    const [state, parent, , session] = fields
    const [threads, , started] = fields.slice(17)
    // A process whose first thread has exited looks like a zombie while the others run on.
    if (!state || ('ZX'.includes(state) && Number(threads) <= 1)) return []
    return {
      pid,
      parent: Number(parent),
      group: Number(session),
      started: Number(started),
      hasVariable: async (entry) =>
        (await readFile(`/proc/${pid}/environ`, 'latin1').catch(emptyIfHidden)).split('\0').includes(entry),
    }
  })
}

function readStat(pid: number): string {
  try {
    // /proc is in memory, so a trip through the thread pool would cost more than the read.
    return readFileSync(`/proc/${pid}/stat`, 'latin1')
  } catch (error) {
    return emptyIfHidden(error)
  }
}

function emptyIfHidden(error: unknown): string {
  if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM'].includes(codeOf(error) ?? '')) return ''
  throw error
}

export const tableFromPs: ProcessTable = async (onlyPid) => {
  const columns = ['pid', 'ppid', 'pgid', 'stat', 'lstart', 'command'].flatMap((name) => ['-o', `${name}=`])
  // `e` appends the environment to the command, and `ww` keeps it whole.
  const { stdout } = await promisify(execFile)('/bin/ps', ['axeww', ...columns], {
    env: { LC_ALL: 'C', TZ: 'UTC' },
    maxBuffer: Number.POSITIVE_INFINITY,
  })
  const rows = stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* +(\w+ +\w+ +\d+ [\d:]+ \d+) (.*)$/gm)
  return [...rows]
    .map(([, pid, parent, group, started, command]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      started: Date.parse(`${started} UTC`),
      hasVariable: async (entry: string) => ` ${command} `.includes(` ${entry} `),
    }))
    .filter(({ pid }) => !onlyPid || pid === onlyPid)
}

export const processTable = process.platform === 'linux' ? tableFromProc : tableFromPs
