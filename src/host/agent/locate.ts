import { lstatSync, realpathSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, relative } from 'node:path'
import type { Locate } from './decide.ts'

/** Follows symbolic links, since a snapshot can hold one that points anywhere. */
export function locatorFor(worktree: string): Locate {
  const root = realpathSync(worktree)
  return (path) => {
    // Agents differ on whether "~" is the home folder, and on whether ".." comes before or after a link.
    if (/^~|(?:^|\/)\.\.(?:\/|$)/.test(path)) return undefined
    try {
      const inside = relative(root, realPath(isAbsolute(path) ? path : join(root, path)))
      return /^\.\.(?:\/|$)/.test(inside) ? undefined : inside
    } catch {
      // A dangling link counts as outside, because writing through it would create its target.
      return undefined
    }
  }
}

const realPath = (path: string): string =>
  lstatSync(path, { throwIfNoEntry: false })
    ? realpathSync(path)
    : join(realPath(dirname(path)), basename(path))
