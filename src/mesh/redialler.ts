import { messageOf } from '../base/errors.ts'
import { limits } from '../base/limits.ts'

interface DialState {
  timer?: NodeJS.Timeout
  /** The attempt that is under way. */
  attempt?: Promise<void> | undefined
  failures: number
  /** Why the last attempt failed. */
  problem?: string
}

/** Dials each missing member for ever, with jittered back-off. */
export class Redialler {
  /** Gives the longest wait between two dials of a station, or undefined if it need not be dialled. */
  readonly #maxDelayMs: (station: string) => number | undefined
  readonly #dial: (station: string) => Promise<void>
  readonly #states = new Map<string, DialState>()
  #stopped = false

  constructor(maxDelayMs: (station: string) => number | undefined, dial: (station: string) => Promise<void>) {
    this.#maxDelayMs = maxDelayMs
    this.#dial = dial
  }

  problemWith(station: string): string | undefined {
    return this.#states.get(station)?.problem
  }

  /** Dials soon or, if a dial is under way, soon after that. */
  dialSoon(station: string): void {
    const state = this.#restart(station)
    if (!state.attempt) this.#schedule(station, state)
  }

  /** Dials at once, unless a dial is under way. Resolves when that dial ends, even if it failed. */
  dialNow(station: string): Promise<void> {
    const state = this.#restart(station)
    return state.attempt ?? this.#attempt(station, state)
  }

  stop(): void {
    this.#stopped = true
    for (const { timer } of this.#states.values()) clearTimeout(timer)
  }

  #restart(station: string): DialState {
    const state = this.#states.get(station) ?? { failures: 0 }
    this.#states.set(station, state)
    clearTimeout(state.timer)
    state.failures = 0
    return state
  }

  #schedule(station: string, state: DialState): void {
    const longestMs = this.#maxDelayMs(station)
    if (this.#stopped || !longestMs) {
      this.#states.delete(station)
      return
    }
    const ceilingMs = Math.min(longestMs, limits.redialFirstMs * 2 ** state.failures)
    state.timer = setTimeout(() => void this.#attempt(station, state), ceilingMs * (0.5 + Math.random() / 2))
  }

  #attempt(station: string, state: DialState): Promise<void> {
    const dialled = this.#maxDelayMs(station) ? this.#dial(station) : Promise.resolve()
    state.attempt = dialled
      .catch((error) => {
        state.problem = messageOf(error)
      })
      .then(() => {
        state.attempt = undefined
        state.failures++
        this.#schedule(station, state)
      })
    return state.attempt
  }
}
