import { writeSync } from 'node:fs'

// The alternate screen, bracketed paste, no cursor, and no wrapping: terminals disagree on some characters' widths.
const enter = '\x1b[?1049h\x1b[?2004h\x1b[?25l\x1b[?7l'
const leave = '\x1b[?7h\x1b[?25h\x1b[?2004l\x1b[?1049l'
const quitSignals = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const

/** Takes the terminal over. The function that it returns gives it back, as does any exit of the process. */
export function takeTerminal(quit: () => void): () => void {
  const { stdin, stdout } = process
  const restore = () => {
    process.off('exit', restore).off('uncaughtExceptionMonitor', restore)
    for (const signal of quitSignals) process.off(signal, quit)
    try {
      stdin.setRawMode(false).pause()
      writeSync(stdout.fd, leave)
    } catch {
      // The terminal has been closed.
    }
  }
  // The monitor runs before Node prints the error, which would otherwise vanish with the alternate screen.
  process.on('exit', restore).on('uncaughtExceptionMonitor', restore)
  for (const signal of quitSignals) process.on(signal, quit)
  stdin.on('end', quit).on('error', quit).setRawMode(true).resume()
  stdout.on('error', quit).write(enter)
  return restore
}
