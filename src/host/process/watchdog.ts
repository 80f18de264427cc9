import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { packageFile } from '../../base/package-file.ts'
import type { Leader } from './process-tree.ts'

export interface Watchdog {
  follow(leader: Leader): void
  /** Makes the watchdog end the process tree now, as if the station had died. */
  trigger(): void
  dismiss(): void
}

/** The second read returns only when the pipe closes, which happens however the station dies. */
const script = 'read -r leader; read -r _; exec "$@" $leader'

/**
 * Starts a watchdog, which ends the marked processes if this process dies first. Until then it is only a
 * sleeping shell, which starts in a few milliseconds and uses almost no memory.
 */
export async function startWatchdog(mark: string): Promise<Watchdog> {
  // The reaper is always the built file, because Node 20 cannot run TypeScript.
  const reaper = [process.execPath, packageFile('dist/host/process/reaper.js'), mark]
  const shell = spawn('/bin/sh', ['-c', script, 'crewmesh-watchdog', ...reaper], {
    cwd: '/',
    // In its own session, the watchdog gets no signal that is sent to the station's process group.
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  await once(shell, 'spawn')
  // A dead watchdog is no error, because the station still ends the process tree itself.
  shell.stdin.on('error', () => {})
  return {
    follow: ({ pid, started }) => shell.stdin.write(`${pid} ${started}\n`),
    trigger: () => shell.stdin.end(),
    dismiss: () => shell.kill('SIGKILL'),
  }
}
