import { execFileSync } from 'node:child_process'
import { setTimeout as delay } from 'node:timers/promises'
import { type BenchStation, bin } from './crew.ts'

let servers = 0

/** Opens the dashboard on a tmux server of its own, and resolves once this text is on the screen. */
export async function dashboardShowing({ home }: BenchStation, text: string): Promise<void> {
  const socket = `${home}.tmux${servers++}`
  const tmux = (...args: string[]) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', socket, ...args], { encoding: 'utf8' })
  tmux('new-session', '-d', '-x', '120', '-y', '40', process.execPath, bin, '--home', home, 'dashboard')
  try {
    for (let looks = 0; !tmux('capture-pane', '-p').includes(text); looks++) {
      if (looks === 1000)
        throw new Error(`The dashboard did not show "${text}":\n${tmux('capture-pane', '-p')}`)
      await delay(10)
    }
  } finally {
    tmux('kill-server')
  }
}
