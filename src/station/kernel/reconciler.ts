import { messageOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { Say } from './log-file.ts'

/**
 * Background work that is decided afresh from the views whenever they change: at most one piece for each key.
 * A key whose work failed is not started again, since it would only fail in a loop.
 */
export class Chores {
  readonly #say: Say
  readonly #afterEach: () => void
  readonly #underWay = new Map<string, Promise<void>>()
  readonly #failed = new Set<string>()
  #stopped = false
  #alarm: NodeJS.Timeout | undefined

  constructor(say: Say, afterEach: () => void) {
    this.#say = say
    this.#afterEach = afterEach
  }

  canStart(key: string): boolean {
    return !this.#stopped && !this.#underWay.has(key) && !this.#failed.has(key)
  }

  start(key: string, work: () => Promise<unknown>): void {
    if (!this.canStart(key)) return
    const chore = Promise.resolve()
      .then(work)
      .catch((error) => {
        this.#failed.add(key)
        this.#say(`gave up on ${key.slice(0, 8)} until the next start: ${messageOf(error)}`)
      })
      .then(() => {
        this.#underWay.delete(key)
        if (!this.#stopped) this.#afterEach()
      })
    this.#underWay.set(key, chore)
  }

  /** Decides afresh by the first of these times, in place of any that were given before. */
  wakeBy(deadlinesMs: number[]): void {
    clearTimeout(this.#alarm)
    if (this.#stopped || deadlinesMs.length === 0) return
    const nowMs = Date.now()
    const waitMs = deadlinesMs.reduce((least, atMs) => Math.min(least, atMs - nowMs), limits.deadlineCheckMs)
    this.#alarm = setTimeout(this.#afterEach, waitMs).unref()
  }

  async stop(): Promise<void> {
    this.#stopped = true
    clearTimeout(this.#alarm)
    await Promise.all(this.#underWay.values())
  }
}
