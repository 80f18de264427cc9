import { once } from 'node:events'
import { chmod, lstat, mkdir, realpath, rm } from 'node:fs/promises'
import { createServer } from 'node:net'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { sha256 } from '../../base/bytes.ts'
import { CrewError } from '../../base/errors.ts'
import { type Contact, homeLayout } from '../../base/home.ts'
import { limits } from '../../base/limits.ts'
import type { Defer } from '../kernel/core.ts'
import { RpcConnection } from './rpc-connection.ts'
import type { Station } from './start-services.ts'

/** The socket is in the home if that path is short enough, and otherwise in a private folder under /tmp. */
export async function socketPathFor(home: string): Promise<string> {
  const { socket } = homeLayout(home)
  if (Buffer.byteLength(socket) <= limits.socketPathBytes) return socket
  const folder = `/tmp/crewmesh-${process.getuid?.()}`
  await mkdir(folder, { recursive: true, mode: 0o700 })
  const found = await lstat(folder)
  if (!found.isDirectory() || found.uid !== process.getuid?.() || found.mode & 0o077) {
    throw new CrewError(
      'unsafe-socket',
      `${folder} is not private to you. Remove it, or use a shorter --home.`,
    )
  }
  return join(folder, `${sha256(home).slice(0, 32)}.sock`)
}

export async function serveSocket(station: Station, defer: Defer): Promise<void> {
  const { layout, tokens } = station
  const connections = new Set<RpcConnection>()
  const server = createServer((socket) => {
    const connection = new RpcConnection(station, socket)
    connections.add(connection)
    socket.on('close', () => void connection.end().finally(() => connections.delete(connection)))
  })
  // Failed views never change again, so whoever waits on them would wait for ever.
  station.health.on('changed', () => {
    const { viewsFailure } = station.health
    if (viewsFailure) for (const connection of connections) connection.interrupt(viewsFailure)
  })
  // This process holds the home's lock, so any existing socket was left by a process that has died.
  await rm(tokens.socket, { force: true })
  await once(server.listen(tokens.socket), 'listening')
  await chmod(tokens.socket, 0o600)
  const contact: Contact = {
    socket: tokens.socket,
    token: tokens.operator,
    home: await realpath(station.home),
  }
  await writeFileAtomic(layout.contact, JSON.stringify(contact), { mode: 0o600, fsync: false })

  // Open sockets are left to close when the process exits. That is how the client of `stop` sees the exit.
  defer(async () => {
    await rm(layout.contact, { force: true })
    server.close()
    await Promise.all([...connections].map((connection) => connection.end()))
  })
}
