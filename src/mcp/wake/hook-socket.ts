import { createHash } from 'node:crypto'
import { lstat, mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { CrewError } from '../../base/errors.ts'

/**
 * The socket on which a hook reaches its client's MCP server. Both are children of the client, so the path
 * holds the parent's pid. A hook thus needs no token, and finds no server inside a summoned agent. The socket
 * is not in the home, which may not exist yet or may have too long a path.
 */
export async function hookSocket(home: string): Promise<string> {
  const folder = `/tmp/crewmesh-${process.getuid?.()}`
  await mkdir(folder, { recursive: true, mode: 0o700 })
  const found = await lstat(folder)
  if (!found.isDirectory() || found.uid !== process.getuid?.() || found.mode & 0o077)
    throw new CrewError('unsafe-socket', `${folder} is not private to you. Remove it.`)
  const station = createHash('sha256').update(home).digest('hex').slice(0, 16)
  return join(folder, `window-${station}-${process.ppid}.sock`)
}
