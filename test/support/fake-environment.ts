import { createHash } from 'node:crypto'
import { setImmediate as microtasksDone } from 'node:timers/promises'
import type { Environment } from '../../src/log/environment.ts'

const mostSteps = 200_000

/** Simulated time. Nothing happens until it is run, and then everything happens in one repeatable order. */
export class Timeline {
  nowMs = Date.UTC(2030, 0)
  /** Soonest first; among equals, in the order they were set. */
  readonly #timers: { atMs: number; call(): void }[] = []

  after(delayMs: number, call: () => void): () => void {
    const timer = { atMs: this.nowMs + delayMs, call }
    this.#timers.splice(this.#timers.findLastIndex(({ atMs }) => atMs <= timer.atMs) + 1, 0, timer)
    return () => {
      const index = this.#timers.indexOf(timer)
      if (index >= 0) this.#timers.splice(index, 1)
    }
  }

  delay(delayMs: number): Promise<void> {
    return new Promise((resolve) => this.after(delayMs, resolve))
  }

  async advance(durationMs: number): Promise<void> {
    const endMs = this.nowMs + durationMs
    await this.#runWhile(() => (this.#timers[0]?.atMs ?? Number.POSITIVE_INFINITY) <= endMs)
    this.nowMs = endMs
  }

  /** Runs until nothing is due for `quietMs`. Throws if that never comes. */
  settle(quietMs = 1000): Promise<void> {
    return this.#runWhile(() => (this.#timers[0]?.atMs ?? Number.POSITIVE_INFINITY) <= this.nowMs + quietMs)
  }

  /** Runs just until a promise settles. */
  async finish<T>(promise: Promise<T>): Promise<T> {
    let isPending = true
    const settled = () => {
      isPending = false
    }
    promise.then(settled, settled)
    await this.#runWhile(() => isPending)
    return promise
  }

  async #runWhile(goOn: () => boolean): Promise<void> {
    for (let step = 0; step < mostSteps; step++) {
      await microtasksDone()
      if (!goOn()) return
      const timer = this.#timers.shift()
      if (!timer) throw new Error('deadlock: something is awaited and nothing is left to happen')
      this.nowMs = timer.atMs
      timer.call()
    }
    throw new Error(`livelock: still busy after ${mostSteps} steps`)
  }
}

export const bytesFromSeed = (seed: string, length: number): Buffer =>
  createHash('shake256', { outputLength: length }).update(seed).digest()

/** One process's view of a timeline. Two with the same seed draw the same random bytes. */
export class FakeEnvironment implements Environment {
  /** How far this machine's clock is ahead. */
  skewMs = 0
  readonly #timeline: Timeline
  readonly #seed: string
  #draws = 0
  #isAlive = true

  constructor(timeline: Timeline, seed: string) {
    this.#timeline = timeline
    this.#seed = seed
  }

  now(): number {
    return this.#timeline.nowMs + this.skewMs
  }

  random(bytes: number): Uint8Array {
    return bytesFromSeed(`${this.#seed}/${this.#draws++}`, bytes)
  }

  after(delayMs: number, call: () => void): () => void {
    return this.#timeline.after(delayMs, () => this.#isAlive && call())
  }

  /** The process dies: none of its timers fires. */
  kill(): void {
    this.#isAlive = false
  }
}
