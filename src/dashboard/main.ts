import { once } from 'node:events'
import { connect } from '../client/connect.ts'
import { Display } from './display.ts'
import { frame } from './frame.ts'
import { handleKey } from './key-bindings.ts'
import { readKeys } from './keyboard.ts'
import { DashboardState } from './state.ts'
import { takeTerminal } from './terminal.ts'

export interface DashboardOptions {
  home: string | undefined
  /** Text that the prompt holds at the start. */
  input?: string
  /** The assignment whose tab opens first. */
  attach?: string
}

/** Resolves once the person has quit and has the terminal back. */
export async function runDashboard({ home, input = '', attach }: DashboardOptions) {
  const quitting = new AbortController()
  let isRunning = true
  const quit = () => {
    if (!quitting.signal.aborted) isRunning = !dashboard.connection.isDisconnected
    quitting.abort()
  }
  const display: Display = new Display((size) => frame(dashboard, size))
  const dashboard = new DashboardState(display.refresh, quit)
  if (attach) {
    const crew = await connect({ home })
    dashboard.attach(await crew.wait({ id: attach, timeoutMs: 1 }).finally(() => crew.close()))
  }
  dashboard.prompt.text = input

  const restoreTerminal = takeTerminal(quit)
  const stopReading = readKeys(process.stdin, (key) => handleKey(dashboard, key))
  try {
    display.refresh()
    // Quitting does not wait for the connection, so that a hung station cannot keep the terminal.
    await Promise.race([
      dashboard.connection.stayConnected(home, dashboard.changed, quitting.signal),
      once(quitting.signal, 'abort'),
    ])
  } finally {
    stopReading()
    display.close()
    restoreTerminal()
  }
  return { isRunning }
}
