import { existsSync } from 'node:fs'
import { readdir, readFile, rename } from 'node:fs/promises'
import { join } from 'node:path'
import pLimit from 'p-limit'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { commitsOf, type ObjectFormat, readCommits, requireObjectIds } from './commits.ts'
import { Git, unlessGitFailed } from './git.ts'
import { requireHex } from './paths.ts'
import { Scratch } from './scratch.ts'
import { replaceFile, unlessMissing } from './state-file.ts'
import type { Change, Snapshot } from './types.ts'

/**
 * One project's private bare repository. Objects enter it only together with all they refer to, apart
 * from a commit's parents, so finding a commit here proves that its files are here too.
 */
export class ProjectStore {
  readonly path: string
  readonly objects: string
  readonly git: Git
  readonly #scratchFolder: string
  readonly #exclusive = pLimit(1)
  #swept: Promise<void> | undefined

  constructor(folder: string, projectId: string) {
    this.path = join(folder, `${requireHex(projectId, 'project')}.git`)
    this.objects = join(this.path, 'objects')
    this.git = Git.isolated(this.path).with({ GIT_DIR: this.path })
    this.#scratchFolder = join(folder, 'scratch')
  }

  async scratch<T>(work: (scratch: Scratch) => Promise<T>): Promise<T> {
    // A failed sweep is ignored, because leftover folders only take up space.
    this.#swept ??= Scratch.sweep(this.#scratchFolder).catch(() => {})
    await this.#swept
    return Scratch.use(this.#scratchFolder, work)
  }

  async create(format: ObjectFormat): Promise<void> {
    if (existsSync(this.path)) return
    await this.#exclusive(() =>
      this.scratch(async (scratch) => {
        if (existsSync(this.path)) return
        const options = ['--quiet', '--bare', '--template=', `--object-format=${format}`]
        await Git.isolated(scratch.path)
          .with({ GIT_DEFAULT_REF_FORMAT: 'files' })
          .run(['init', ...options, 'new'])
        await rename(join(scratch.path, 'new'), this.path)
      }),
    )
  }

  /** A git for the files in a folder, which takes no notice of any `.git` there. */
  gitFor(folder: string, index: string): Git {
    return this.git.with({ GIT_WORK_TREE: folder, GIT_INDEX_FILE: index }, folder)
  }

  async commits(ids: string[]) {
    requireObjectIds(ids)
    return existsSync(this.path) ? readCommits(this.git, ids) : ids.map(() => undefined)
  }

  /** The ids, among these, of the commits that the store holds. */
  async held(ids: string[]): Promise<string[]> {
    return (await this.commits([...new Set(ids)])).flatMap((commit) => commit?.id ?? [])
  }

  async holds(snapshot: Snapshot): Promise<boolean> {
    const commits = await this.commits(commitsOf(snapshot))
    return commits[0]?.tree === snapshot.tree && !commits.includes(undefined)
  }

  async require(snapshot: Snapshot): Promise<void> {
    if (!(await this.holds(snapshot))) throw notHeld(snapshot.commit)
  }

  /** The snapshot kept last, which the next one probably resembles. */
  async latest(): Promise<string[]> {
    const text = await readFile(join(this.path, 'refs', 'latest'), 'utf8').catch(unlessMissing)
    return text ? [text.trim()] : []
  }

  /** Makes a snapshot's commits reachable, and lists them in `shallow` so that git seeks no parents. */
  keepSnapshot(snapshot: Snapshot): Promise<void> {
    return this.#exclusive(async () => {
      const file = join(this.path, 'shallow')
      const ends = (await readFile(file, 'utf8').catch(unlessMissing)) ?? ''
      const added = commitsOf(snapshot).filter((commit) => !ends.includes(commit))
      if (added.length === 0) return
      await Promise.all([
        ...added.map((commit) => this.#point(`snapshots/${commit}`, commit)),
        this.#point('latest', snapshot.commit),
      ])
      await replaceFile(file, `${ends}${added.join('\n')}\n`)
      await this.#mergePacks()
    })
  }

  keepChange(change: Change): Promise<void> {
    return this.#point(`changes/${change.commit}`, change.commit)
  }

  /** Writes a ref's file directly, because `git update-ref` leaves a lock behind when it is killed. */
  #point(ref: string, commit: string): Promise<void> {
    return replaceFile(join(this.path, 'refs', ref), `${commit}\n`)
  }

  async #mergePacks(): Promise<void> {
    const packs = (await readdir(join(this.objects, 'pack'))).filter((name) => name.endsWith('.pack'))
    if (packs.length <= limits.storePacks) return
    // A geometric repack drops no object and leaves the big packs alone. Failing costs only speed.
    await this.git
      .run(['repack', '-d', '-n', '-q', '--geometric=2', '--no-write-bitmap-index'])
      .catch(unlessGitFailed)
  }
}

export function notHeld(commit: string): CrewError {
  return new CrewError(
    'code-incomplete',
    `This station does not hold the code of commit ${commit.slice(0, 12)}. Use the station that summoned it, or summon again.`,
  )
}
