import { constants, type FileHandle, lstat, mkdir, open, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { CrewError, codeOf } from '../../base/errors.ts'

/**
 * Makes `.crew` and its mail board, but never the project's own folder. Symbolic links are refused, since
 * they could lead anywhere.
 */
export async function makeTrailFolder(
  root: string,
  isFirstTime: boolean,
): Promise<{ folder: string; board: string }> {
  const folder = join(root, '.crew')
  const board = join(folder, 'mail-board')
  // `.gitignore` is written only at first, so that a user can delete it in order to commit the trail.
  if ((await makeFolder(folder)) || isFirstTime)
    await writeFile(join(folder, '.gitignore'), '*\n', { flag: 'wx' }).catch(
      (error) => codeOf(error) === 'EEXIST' || Promise.reject(error),
    )
  await makeFolder(board)
  return { folder, board }
}

async function makeFolder(path: string): Promise<boolean> {
  try {
    await mkdir(path, { mode: 0o700 })
    return true
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error
    if ((await lstat(path)).isDirectory()) return false
    throw new CrewError('bad-file', `${path} is not a plain folder`)
  }
}

export async function withPlainFile<T>(
  path: string,
  flags: number,
  use: (file: FileHandle, bytes: number) => Promise<T>,
): Promise<T> {
  const file = await open(path, flags | constants.O_NOFOLLOW | constants.O_NONBLOCK, 0o600)
  try {
    const found = await file.stat()
    if (!found.isFile()) throw new CrewError('bad-file', `${path} is not a plain file`)
    return await use(file, found.size)
  } finally {
    await file.close()
  }
}
