import { readFileSync, realpathSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { limits } from '../../base/limits.ts'

const statOf = (path: string) => statSync(path, { throwIfNoEntry: false })

/**
 * The folders in which git takes a lock file to change HEAD, the current branch or its configuration. Each
 * such change therefore updates the ctime of one of them.
 */
function gitFoldersAround(folder: string): string[] {
  const marker = join(folder, '.git')
  const found = statOf(marker)
  if (!found) return folder === dirname(folder) ? [] : gitFoldersAround(dirname(folder))
  const own = found.isFile()
    ? resolve(folder, readFileSync(marker, 'utf8').replace(/^gitdir: |\s+$/g, ''))
    : marker
  const link = join(own, 'commondir')
  const common = statOf(link) ? resolve(own, readFileSync(link, 'utf8').trim()) : own
  return [marker, own, common, join(common, 'reftable')]
}

/**
 * A cache key that changes whenever git's answers about a folder may have changed. Undefined if that cannot
 * be determined, as just after a change.
 */
export function checkoutStamp(cwd: string): string | undefined {
  try {
    const folder = realpathSync.native(cwd)
    const stats = gitFoldersAround(folder).map(statOf)
    if (stats.some((stat) => stat && Date.now() - stat.ctimeMs < limits.fileTimeGrainMs)) return undefined
    return JSON.stringify([folder, ...stats.map((stat) => [stat?.dev, stat?.ino, stat?.ctimeMs])])
  } catch {
    // The caller then asks git, which reports the real problem.
    return undefined
  }
}
