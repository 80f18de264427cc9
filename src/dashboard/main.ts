import { once } from 'node:events'
import { connect } from '../client/connect.ts'
import { Display } from './display.ts'
import { frame } from './frame.ts'
import { press } from './key-bindings.ts'
import { readKeys } from './keyboard.ts'
import { Seat } from './state.ts'
import { takeTerminal } from './terminal.ts'

export interface DashboardOptions {
  home: string | undefined
  /** Put on the command line. */
  input?: string
  /** The assignment whose tab opens first. */
  attach?: string
}

/** Resolves once the person has quit and has the terminal back. */
export async function runDashboard({ home, input = '', attach }: DashboardOptions) {
  const quitting = new AbortController()
  let isRunning = true
  const quit = () => {
    if (!quitting.signal.aborted) isRunning = !seat.link.isAway
    quitting.abort()
  }
  const display: Display = new Display((size) => frame(seat, size))
  const seat = new Seat(display.refresh, quit)
  if (attach) {
    const crew = await connect({ home })
    seat.attach(await crew.wait({ id: attach, timeoutMs: 1 }).finally(() => crew.close()))
  }
  seat.prompt.text = input

  const restoreTerminal = takeTerminal(quit)
  const stopReading = readKeys(process.stdin, (key) => press(seat, key))
  try {
    display.refresh()
    // A station that hangs must not keep the terminal.
    await Promise.race([seat.link.keep(home, seat.changed, quitting.signal), once(quitting.signal, 'abort')])
  } finally {
    stopReading()
    display.close()
    restoreTerminal()
  }
  return { isRunning }
}
