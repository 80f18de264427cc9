import { Connection } from '../client/connection.ts'
import { Window } from './guest.ts'
import { serveTools } from './server.ts'
import { looksSummoned, notAWindow } from './summoned.ts'
import { ask, noOffer } from './tool-provider.ts'
import { wakeCodex } from './wake/codex.ts'
import { answerHooks } from './wake/hook-server.ts'

export interface Serving {
  home: string
  name: string
  /** Installed for every session of a client, so it must stand aside in those that were summoned. */
  isGuestOnly: boolean
  wakeBy: 'hook' | 'codex' | undefined
}

/** Serves a summoned persona, a window or nobody, by where this process finds itself. */
export function serveMcp(serving: Serving): Promise<void> {
  if ('CREWMESH_TOKEN' in process.env && !serving.isGuestOnly) return servePersona(serving)
  if (!looksSummoned()) return serveWindow(serving)
  return serveTools({ offer: async () => noOffer, connection: () => Promise.reject(notAWindow()) })
}

/** Its token dies with its station, so there is nothing to reconnect to. */
async function servePersona({ home }: Serving): Promise<void> {
  const connection = await Connection.open({ home })
  try {
    await serveTools({ offer: () => ask(connection, 'tools', {}), connection: async () => connection })
  } finally {
    await connection.close()
  }
}

async function serveWindow({ home, name, wakeBy }: Serving): Promise<void> {
  const window = await Window.open(home, name)
  const stopAnswering = wakeBy === 'hook' ? await answerHooks(window, home).catch(complain) : undefined
  try {
    await serveTools(window, wakeBy === 'codex' ? wakeCodex(window, complain) : undefined)
  } finally {
    stopAnswering?.()
    await window.close()
  }
}

/** Clients keep a server's stderr in their logs. The tools work without waking. */
function complain(error: Error): undefined {
  process.stderr.write(`crewmesh: mail cannot wake this window: ${error.message}\n`)
}
