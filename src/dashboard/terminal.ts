import { writeSync } from 'node:fs'

// These codes turn on the alternate screen and bracketed paste, and turn off the cursor and line wrapping.
// Wrapping is off because terminals disagree on the widths of some characters.
const enter = '\x1b[?1049h\x1b[?2004h\x1b[?25l\x1b[?7l'
const leave = '\x1b[?7h\x1b[?25h\x1b[?2004l\x1b[?1049l'
const quitSignals = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const

/**
 * Takes over the terminal, and returns a function that restores it. Any exit of the process restores it too.
 */
export function takeTerminal(quit: () => void): () => void {
  const { stdin, stdout } = process
  const restore = () => {
    process.off('exit', restore).off('uncaughtExceptionMonitor', restore)
    for (const signal of quitSignals) process.off(signal, quit)
    try {
      stdin.setRawMode(false).pause()
      writeSync(stdout.fd, leave)
    } catch {
      // The terminal has been closed, so there is nothing to restore.
    }
  }
  // The monitor runs before Node prints the error, which would otherwise vanish with the alternate screen.
  process.on('exit', restore).on('uncaughtExceptionMonitor', restore)
  for (const signal of quitSignals) process.on(signal, quit)
  stdin.on('end', quit).on('error', quit).setRawMode(true).resume()
  stdout.on('error', quit).write(enter)
  return restore
}
