import { Connection } from '../client/connection.ts'
import { GuestSession } from './guest.ts'
import { serveTools } from './server.ts'
import { looksSummoned, summonedError } from './summoned.ts'
import { callStation, emptyToolset } from './tool-provider.ts'
import { wakeCodex } from './wake/codex.ts'
import { answerHooks } from './wake/hook-server.ts'

export interface ServeOptions {
  home: string
  name: string
  /**
   * Set for a server that is installed in every session of a client. It lists no tools in a summoned agent.
   */
  isGuestOnly: boolean
  wakeBy: 'hook' | 'codex' | undefined
}

/** Serves a persona if given its token, a guest outside any summoned agent, and otherwise no tools. */
export function serveMcp(options: ServeOptions): Promise<void> {
  if ('CREWMESH_TOKEN' in process.env && !options.isGuestOnly) return servePersona(options)
  if (!looksSummoned()) return serveGuest(options)
  return serveTools({ toolset: async () => emptyToolset, connection: () => Promise.reject(summonedError()) })
}

/** A persona's token stops working when its station stops, so this never reconnects. */
async function servePersona({ home }: ServeOptions): Promise<void> {
  const connection = await Connection.open({ home })
  try {
    await serveTools({
      toolset: () => callStation(connection, 'tools', {}),
      connection: async () => connection,
    })
  } finally {
    await connection.close()
  }
}

async function serveGuest({ home, name, wakeBy }: ServeOptions): Promise<void> {
  const guest = await GuestSession.open(home, name)
  const stopAnswering = wakeBy === 'hook' ? await answerHooks(guest, home).catch(logWakeFailure) : undefined
  try {
    await serveTools(guest, wakeBy === 'codex' ? wakeCodex(guest, logWakeFailure) : undefined)
  } finally {
    stopAnswering?.()
    await guest.close()
  }
}

/**
 * Writes to stderr, which clients keep in their logs. The server goes on, as its tools work without waking.
 */
function logWakeFailure(error: Error): undefined {
  process.stderr.write(`crewmesh: mail cannot wake this window: ${error.message}\n`)
}
