import { readFileSync, realpathSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { limits } from '../../base/limits.ts'

const statOf = (path: string) => statSync(path, { throwIfNoEntry: false })

/** Git changes HEAD, its branch and its settings under a lock file in one of these, which moves that folder's time. */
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

/** Stays the same for as long as git would say the same of a folder. Undefined if that cannot be told. */
export function checkoutStamp(cwd: string): string | undefined {
  try {
    const folder = realpathSync.native(cwd)
    const stats = gitFoldersAround(folder).map(statOf)
    if (stats.some((stat) => stat && Date.now() - stat.ctimeMs < limits.fileTimeGrainMs)) return undefined
    return JSON.stringify([folder, ...stats.map((stat) => [stat?.dev, stat?.ino, stat?.ctimeMs])])
  } catch {
    // Git will say what is wrong.
    return undefined
  }
}
