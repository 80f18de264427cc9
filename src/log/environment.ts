import { randomBytes } from 'node:crypto'

/** The clock, timers and randomness, passed in so that a seeded simulator can run the real code. */
export interface Environment {
  now(): number
  random(bytes: number): Uint8Array
  /** Returns a function that cancels the call. */
  after(delayMs: number, call: () => void): () => void
}

export const realEnvironment: Environment = {
  now: Date.now,
  random: randomBytes,
  after(delayMs, call) {
    const timer = setTimeout(call, delayMs)
    return () => clearTimeout(timer)
  },
}
