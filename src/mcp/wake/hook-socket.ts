import { createHash } from 'node:crypto'
import { lstat, mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { CrewError } from '../../base/errors.ts'

/**
 * Where a hook meets the window of its own client: both are that process's children. A hook thus needs no token, and
 * finds nobody inside a summoned agent. Not in the home, which may not exist yet or have too long a path.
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
