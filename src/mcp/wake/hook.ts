import { createConnection } from 'node:net'
import { text } from 'node:stream/consumers'
import { setTimeout as delay } from 'node:timers/promises'
import { limits } from '../../base/limits.ts'
import { looksSummoned } from '../summoned.ts'
import { hookSocket } from './hook-socket.ts'

/** Asks this client's guest for a notice of new mail. Resolves with '' if there is no notice or no guest. */
export async function requestNotice(home: string, waits: boolean): Promise<string> {
  if (looksSummoned()) return ''
  const path = await hookSocket(home)
  const client = process.ppid
  // A client starts its hooks and its servers together, so a waiting hook retries until the server listens.
  const deadline = Date.now() + (waits ? limits.hookSearchMs : 0)
  while (true) {
    const socket = createConnection(path)
    socket.write(waits ? 'wait\n' : 'look\n')
    const notice = await text(socket).catch(() => undefined)
    if (notice !== undefined) return notice
    if (Date.now() >= deadline || process.ppid !== client) return ''
    await delay(limits.guestRetryMs)
  }
}
