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
  /** Installed for every session of a client, so it must stand aside in those that were summoned. */
  isGuestOnly: boolean
  wakeBy: 'hook' | 'codex' | undefined
}

/** Serves a summoned persona, a window or nobody, by where this process finds itself. */
export function serveMcp(options: ServeOptions): Promise<void> {
  if ('CREWMESH_TOKEN' in process.env && !options.isGuestOnly) return servePersona(options)
  if (!looksSummoned()) return serveGuest(options)
  return serveTools({ toolset: async () => emptyToolset, connection: () => Promise.reject(summonedError()) })
}

/** Its token dies with its station, so there is nothing to reconnect to. */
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

/** Clients keep a server's stderr in their logs. The tools work without waking. */
function logWakeFailure(error: Error): undefined {
  process.stderr.write(`crewmesh: mail cannot wake this window: ${error.message}\n`)
}
