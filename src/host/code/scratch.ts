import { mkdir, mkdtemp, readdir, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { limits } from '../../base/limits.ts'
import type { Git } from './git.ts'
import { makePrivateFolder, unlessMissing } from './state-file.ts'

/** A throwaway folder for one operation, with an index and an object folder of its own. */
export class Scratch {
  readonly path: string
  readonly index: string
  readonly objects: string

  private constructor(path: string) {
    this.path = path
    this.index = join(path, 'index')
    this.objects = join(path, 'objects')
  }

  static async use<T>(parent: string, work: (scratch: Scratch) => Promise<T>): Promise<T> {
    await makePrivateFolder(parent)
    const path = await mkdtemp(`${parent}/`)
    try {
      return await work(new Scratch(path))
    } finally {
      await rm(path, { recursive: true, force: true, maxRetries: 3 })
    }
  }

  static async sweep(parent: string): Promise<void> {
    for (const name of (await readdir(parent).catch(unlessMissing)) ?? []) {
      const path = join(parent, name)
      const found = await stat(path).catch(unlessMissing)
      if (found && Date.now() - found.mtimeMs > limits.staleScratchMs) {
        await rm(path, { recursive: true, force: true })
      }
    }
  }

  /** A git that also reads objects from `lenders`, and writes its objects and index only to this folder. */
  async borrow(git: Git, lenders: string[]): Promise<Git> {
    await mkdir(join(this.objects, 'info'), { recursive: true })
    await writeFile(join(this.objects, 'info', 'alternates'), `${lenders.join('\n')}\n`)
    return this.enter(git)
  }

  /** Points another git at this folder's objects and index. Call `borrow` first. */
  enter(git: Git): Git {
    return git.with({ GIT_OBJECT_DIRECTORY: this.objects, GIT_INDEX_FILE: this.index })
  }

  /** A git to which these commits have no parents. */
  async cutHistory(git: Git, commits: string[]): Promise<Git> {
    const file = join(this.path, 'shallow')
    await writeFile(file, commits.map((commit) => `${commit}\n`).join(''))
    return git.with({ GIT_SHALLOW_FILE: file })
  }
}
