import { type FSWatcher, statSync, watch } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { codeOf, messageOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { inline } from '../../crew/kernel/quoting.ts'
import type { Core } from '../kernel/core.ts'
import type { WithGuests } from '../kernel/guests.ts'
import { Reconciler } from '../kernel/reconciler.ts'
import type { WithRuns } from '../kernel/runs.ts'
import type { WithKeepTime } from '../kernel/settings.ts'
import { postFile } from './mail-board.ts'
import { writeTrail } from './trail-writer.ts'

const refusalCodes = ['EACCES', 'EPERM', 'EROFS', 'ENOTDIR', 'EISDIR', 'ELOOP', 'bad-file']

/** Keeps `.crew` current in each project that work has been started from, and watches its mail board. */
export class TrailService {
  readonly #core: Core & WithGuests & WithKeepTime & WithRuns
  readonly #reconciler: Reconciler
  readonly #watchers = new Map<string, { watcher: FSWatcher; folder: string }>()
  #hasProjects = true
  #isWriteRequested = false
  #isStopped = false
  /** The refusals that have been logged, so that each is logged once. */
  readonly #refusals = new Set<string>()

  constructor(core: Core & WithGuests & WithKeepTime & WithRuns) {
    this.#core = core
    this.#reconciler = new Reconciler(core, 'keep the paper trails')
    const soon = () => this.#hasProjects && this.#writeSoon()
    core.crew.on('changed', soon)
    core.blobs.on('fetched', soon)
    core.localStore.on('put', (topic) => topic === 'project' && this.#writeSoon())
    this.#writeSoon()
  }

  async stop(): Promise<void> {
    this.#isStopped = true
    await this.#reconciler.stop()
    for (const { watcher } of this.#watchers.values()) watcher.close()
  }

  /** Schedules a write. Later calls do not postpone it, so that a busy crew's trail still keeps up. */
  #writeSoon(): void {
    if (this.#isWriteRequested) return
    this.#isWriteRequested = true
    this.#request('projects', 'list the projects', () => this.#writeAll(), limits.trailDelayMs)
  }

  async #writeAll(): Promise<void> {
    this.#isWriteRequested = false
    // A repository's first commit gives it a new project id, and so a second entry in the local store. The
    // newer entry is sorted last, so that it wins in the map below.
    const checkouts = (await this.#core.localStore.all('project')).sort(
      (a, b) => Number(a.project.id !== a.firstId) - Number(b.project.id !== b.firstId),
    )
    this.#hasProjects = checkouts.length > 0
    for (const [root, checkout] of new Map(checkouts.map((one) => [one.root, one])))
      this.#request(root, `keep the paper trail in ${root}`, async () => {
        if (await writeTrail(this.#core, checkout)) this.#writeSoon()
        await this.#watch(join(root, '.crew/mail-board'))
      })
  }

  async #watch(board: string): Promise<void> {
    const { ino, birthtimeMs } = statSync(board)
    const folder = `${ino}/${birthtimeMs}`
    if (this.#watchers.get(board)?.folder === folder) return
    this.#watchers.get(board)?.watcher.close()
    const notice = (name: string | null) => {
      if (!name || !/^[^.].*\.md$/is.test(name)) return
      const path = join(board, name)
      // Each save postpones the request, so a file is sent only once it has stopped changing.
      this.#request(
        path,
        `send ${inline(path)}`,
        () => postFile(this.#core, board, name),
        limits.boardQuietMs,
      )
    }
    const watcher = watch(board, (_event, name) => notice(name)).on('error', (error) => {
      this.#core.say(`could not watch ${board}: ${messageOf(error)}`)
      // The next write sets up a new watcher.
      this.#watchers.delete(board)
    })
    this.#watchers.set(board, { watcher, folder })
    for (const name of await readdir(board)) notice(name)
  }

  /** Schedules a job under the trails' lock. Thousands may be queued there, so a stop skips them. */
  #request(key: string, description: string, run: () => Promise<void>, delayMs = 0): void {
    const runLocked = () =>
      this.#core.locks
        .run('trails', async () => this.#isStopped || run())
        .catch((error) => this.#excuse(description, error))
    this.#reconciler.request({ key, description, run: runLocked }, delayMs)
  }

  /** A project may have gone, or may not let a trail be written. That is its owner's choice, and no failure to retry. */
  #excuse(description: string, error: unknown): void {
    const code = codeOf(error) ?? ''
    if (code === 'ENOENT') return
    if (!refusalCodes.includes(code)) throw error
    const text = `could not ${description}: ${messageOf(error)}`
    if (!this.#refusals.has(text)) this.#core.say(text)
    this.#refusals.add(text)
  }
}
