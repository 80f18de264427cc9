import { type FSWatcher, statSync, watch } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import pLimit from 'p-limit'
import { codeOf, messageOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { Core } from '../kernel/core.ts'
import type { WithGuests } from '../kernel/guests.ts'
import type { WithRuns } from '../kernel/runs.ts'
import type { WithKeepTime } from '../kernel/settings.ts'
import { postFile } from './mail-board.ts'
import { writeTrail } from './trail-writer.ts'

/** Keeps `.crew` current in each project that work has been started from, and watches its mail board. */
export class TrailService {
  readonly #core: Core & WithGuests & WithKeepTime & WithRuns
  readonly #inTurn = pLimit(1)
  readonly #timers = new Map<string, NodeJS.Timeout>()
  readonly #watchers = new Map<string, { watcher: FSWatcher; folder: string }>()
  readonly #complaints = new Set<string>()
  #hasProjects = true
  #stopped = false

  constructor(core: Core & WithGuests & WithKeepTime & WithRuns) {
    this.#core = core
    const soon = () => this.#hasProjects && this.#writeSoon()
    core.crew.on('changed', soon)
    core.blobs.on('fetched', soon)
    core.localStore.on('put', (topic) => topic === 'project' && this.#writeSoon())
    this.#writeSoon()
  }

  async stop(): Promise<void> {
    this.#stopped = true
    for (const timer of this.#timers.values()) clearTimeout(timer)
    await this.#inTurn(() => {})
    for (const { watcher } of this.#watchers.values()) watcher.close()
  }

  #writeSoon(): void {
    if (!this.#timers.has('')) this.#later('', limits.trailDelayMs, () => this.#writeAll())
  }

  /** A second call with the same key puts the first off. */
  #later(key: string, delayMs: number, work: () => Promise<void>): void {
    if (this.#stopped) return
    clearTimeout(this.#timers.get(key))
    const start = async () => {
      this.#timers.delete(key)
      if (!this.#stopped) await work().catch((error) => this.#complain(error))
    }
    this.#timers.set(
      key,
      setTimeout(() => void this.#inTurn(start), delayMs),
    )
  }

  async #writeAll(): Promise<void> {
    // A repository has a second note once it has its first commit.
    const checkouts = (await this.#core.localStore.all('project')).sort(
      (a, b) => Number(a.project.id !== a.firstId) - Number(b.project.id !== b.firstId),
    )
    this.#hasProjects = checkouts.length > 0
    for (const checkout of new Map(checkouts.map((one) => [one.root, one])).values()) {
      try {
        if (await writeTrail(this.#core, checkout)) this.#writeSoon()
        await this.#watch(join(checkout.root, '.crew/mail-board'))
      } catch (error) {
        this.#complain(error)
      }
    }
  }

  async #watch(board: string): Promise<void> {
    const { ino, birthtimeMs } = statSync(board)
    const folder = `${ino}/${birthtimeMs}`
    if (this.#watchers.get(board)?.folder === folder) return
    this.#watchers.get(board)?.watcher.close()
    const notice = (name: string | null) => {
      if (name && /^[^.].*\.md$/is.test(name))
        this.#later(join(board, name), limits.boardQuietMs, () => postFile(this.#core, board, name))
    }
    const watcher = watch(board, (_event, name) => notice(name)).on('error', (error) => this.#complain(error))
    this.#watchers.set(board, { watcher, folder })
    for (const name of await readdir(board)) notice(name)
  }

  /** A project that has been moved or deleted is no trouble. */
  #complain(error: unknown): void {
    const message = messageOf(error)
    if (codeOf(error) === 'ENOENT' || this.#complaints.has(message)) return
    this.#complaints.add(message)
    this.#core.say(`could not keep a paper trail: ${message}`)
  }
}
