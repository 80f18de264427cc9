import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import type { Readable } from 'node:stream'
import { onTestFinished } from 'vitest'

/** Asks `ps` about a process, independently of the code under test. Empty if there is no such process. */
export function askPs(column: string, pid: number): string {
  const { stdout, error } = spawnSync('ps', ['-o', `${column}=`, '-p', String(pid)], { encoding: 'utf8' })
  if (error) throw error
  return stdout.trim()
}

/** Zombies count as gone. */
export function isRunning(pid: number): boolean {
  return /^[^Z]/.test(askPs('stat', pid))
}

export async function firstLine(input: Readable): Promise<string> {
  const [line] = await once(createInterface({ input }), 'line')
  return line
}

/** An unsupervised process in a session of its own, killed when the test ends. */
export function startOutsider(program: string, ...args: string[]) {
  const child = spawn(program, args, { detached: true, stdio: ['ignore', 'pipe', 'inherit'] })
  onTestFinished(() => void child.kill('SIGKILL'))
  return { pid: Number(child.pid), stdout: child.stdout }
}

/** For descendants that a test means to leave behind, or that a failing test would. */
export function killAfterTest(pids: number[]): void {
  onTestFinished(() => {
    for (const pid of pids.filter(isRunning)) process.kill(pid, 'SIGKILL')
  })
}
