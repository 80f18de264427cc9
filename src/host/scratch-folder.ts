import { copyFile, mkdir, rm, rmdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { CrewError, messageOf } from '../base/errors.ts'
import type { Worktree } from './code/index.ts'
import type { Definition } from './definitions.ts'

/** Presents a folder that the station does not own as a worktree. Nothing is collected or removed. */
export const borrowedFolder = (path: string): Worktree => ({
  path,
  markSetUp: async () => {},
  collect: async () => undefined,
  close: async () => {},
})

/** Opens the folder for an assignment without code. Files that the assignment leaves there are kept. */
export async function openScratchFolder(path: string, copies: Definition['copies']): Promise<Worktree> {
  await mkdir(path, { recursive: true })
  for (const { from, to } of copies) {
    await mkdir(dirname(join(path, to)), { recursive: true })
    await copyFile(from, join(path, to)).catch((error) => {
      throw new CrewError('missing-copy', `Cannot copy the host's file for ${to}: ${messageOf(error)}`)
    })
  }
  return {
    ...borrowedFolder(path),
    async close() {
      for (const { to } of copies) await rm(join(path, to), { force: true })
      await rmdir(path).catch(() => {})
    },
  }
}
