import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { packageFile } from '../../base/package-file.ts'
import type { Leader } from './process-tree.ts'

export interface Watchdog {
  follow(leader: Leader): void
  /** Has it end the family now, as if the station had died. */
  trigger(): void
  dismiss(): void
}

/** The second read returns only when the pipe closes, which the system sees to however the station dies. */
const script = 'read -r leader; read -r _; exec "$@" $leader'

/**
 * Ends the marked processes if this process dies first. Until then it is only a sleeping shell, which
 * starts in a few milliseconds and costs next to no memory.
 */
export async function startWatchdog(mark: string): Promise<Watchdog> {
  // Always the built file: Node 20 cannot run the source.
  const reaper = [process.execPath, packageFile('dist/host/process/reaper.js'), mark]
  const shell = spawn('/bin/sh', ['-c', script, 'crewmesh-watchdog', ...reaper], {
    cwd: '/',
    // In a session of its own, it is spared whatever is sent to the station's process group.
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  await once(shell, 'spawn')
  // If someone has killed it, the station still ends the family itself.
  shell.stdin.on('error', () => {})
  return {
    follow: ({ pid, started }) => shell.stdin.write(`${pid} ${started}\n`),
    trigger: () => shell.stdin.end(),
    dismiss: () => shell.kill('SIGKILL'),
  }
}
