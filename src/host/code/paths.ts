import { lstatSync, type Stats } from 'node:fs'
import { CrewError, codeOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'

/** A path inside a repository with one character a byte, because file names need not be UTF-8. */
export type GitPath = string

export function gitPath(text: string): GitPath {
  return Buffer.from(text).toString('latin1')
}

export function readable(path: GitPath): string {
  return Buffer.from(path, 'latin1').toString()
}

export function onDisk(root: string, path: GitPath): Buffer {
  return Buffer.from(`${gitPath(root)}/${path}`, 'latin1')
}

/** Lists paths for an error message, cut short if there are many. */
export function listPaths(paths: GitPath[]): string {
  const named = paths.slice(0, limits.namedFiles).map(readable).join(', ')
  return paths.length > limits.namedFiles ? `${named} and ${paths.length - limits.namedFiles} more` : named
}

/** The folders above a path, outermost first. */
export function parentsOf(path: GitPath): GitPath[] {
  return [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index))
}

export function isWithin(path: GitPath, folder: GitPath): boolean {
  return path === folder || path.startsWith(`${folder}/`)
}

/**
 * The `lstat` of a path, or undefined. It is synchronous, which is ten times cheaper than the thread pool.
 */
export function inspect(root: string, path: GitPath): Stats | undefined {
  try {
    return lstatSync(onDisk(root, path), { throwIfNoEntry: false })
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') return undefined
    throw error
  }
}

/** The file or symbolic link that stands where a folder above the path should be. */
export function blockerOf(root: string, path: GitPath): GitPath | undefined {
  return parentsOf(path).find((parent) => inspect(root, parent)?.isDirectory() === false)
}

/** Validates an id, because ids come from peers and end up in folder names and on command lines. */
export function requireHex(id: string, what: string): string {
  if (/^[0-9a-f]{1,128}$/.test(id)) return id
  throw new CrewError('bad-code', `${JSON.stringify(id)} is not a valid ${what} id.`)
}
