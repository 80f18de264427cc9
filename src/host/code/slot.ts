import { lstat, mkdir, rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { z } from 'zod'
import { codeOf } from '../../base/errors.ts'
import { removeCopies } from './copies.ts'
import type { ProjectStore } from './project-store.ts'
import { makePrivateFolder, readState, replaceFile, unlessMissing } from './state-file.ts'

const stateSchema = z.object({ identity: z.string(), copies: z.array(z.string()) })

/**
 * A worktree folder that one persona's assignments use in turn. Its state is kept in the store, outside the
 * folder that the persona works in.
 */
export class Slot {
  readonly path: string
  /** The index of the last checkout. The persona gets a copy. */
  readonly index: string
  readonly #stateFile: string

  constructor(store: ProjectStore, path: string) {
    this.path = path
    this.index = join(store.path, 'slots', `${basename(path)}.index`)
    this.#stateFile = join(store.path, 'slots', `${basename(path)}.json`)
  }

  /** Makes the folder. False if anything is at its path already. */
  async create(): Promise<boolean> {
    await makePrivateFolder(dirname(this.path))
    try {
      await mkdir(this.path, { mode: 0o700 })
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false
      throw error
    }
    await rm(this.index, { force: true })
    await this.#save([])
    return true
  }

  async discard(): Promise<void> {
    await rm(this.path, { recursive: true, force: true })
  }

  /** Whether the folder is the very one that we made, and not something put in its place. */
  async isOurs(): Promise<boolean> {
    const state = await readState(this.#stateFile, stateSchema)
    return state !== undefined && state.identity === (await this.#identity())
  }

  /** Removes the files that were copied in earlier, and records the next ones before they are copied. */
  async replaceCopies(next: string[]): Promise<void> {
    const earlier = (await readState(this.#stateFile, stateSchema))?.copies ?? []
    await removeCopies(this.path, earlier)
    if (earlier.length + next.length > 0) await this.#save(next)
  }

  async #save(copies: string[]): Promise<void> {
    await replaceFile(this.#stateFile, JSON.stringify({ identity: await this.#identity(), copies }))
  }

  /** Identifies the folder by its inode and creation time, because inode numbers are reused at once. */
  async #identity(): Promise<string | undefined> {
    const folder = await lstat(this.path, { bigint: true }).catch(unlessMissing)
    return folder?.isDirectory() ? `${folder.ino}:${folder.birthtimeNs}` : undefined
  }
}
