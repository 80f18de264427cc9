import type { Connection, Libp2p } from '@libp2p/interface'
import { limits } from '../base/limits.ts'

/**
 * Closes each connection that carries no link after `limits.strangerMs`. If too many are waiting, the oldest
 * is checked at once.
 */
export function limitStrangers(libp2p: Libp2p, isLinked: (connection: Connection) => boolean): void {
  const waiting = new Map<Connection, NodeJS.Timeout>()
  const dropIfUnlinked = (connection: Connection) => {
    clearTimeout(waiting.get(connection))
    if (waiting.delete(connection) && !isLinked(connection)) connection.abort(new Error('not a member'))
  }
  libp2p.addEventListener('connection:close', ({ detail }) => dropIfUnlinked(detail))
  libp2p.addEventListener('connection:open', ({ detail: connection }) => {
    waiting.set(connection, setTimeout(dropIfUnlinked, limits.strangerMs, connection).unref())
    const [oldest] = waiting.keys()
    if (oldest && waiting.size > limits.burst) dropIfUnlinked(oldest)
  })
}
