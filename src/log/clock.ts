import { limits } from '../base/limits.ts'

const ticksPerMs = 1000

/** A hybrid logical clock: close to wall time, yet always later than whatever this station has seen. */
export class Clock {
  #latest = 0

  tick(nowMs: number): number {
    this.#latest = Math.max(this.#latest + 1, nowMs * ticksPerMs)
    return this.#latest
  }

  /**
   * Adopts a segment's clock unless it is too far ahead. This station's own is always adopted, because its
   * segments must stay in order.
   */
  observe(clock: number, nowMs: number, isOwn: boolean): void {
    if (isOwn || clock <= (nowMs + limits.clockAheadMs) * ticksPerMs)
      this.#latest = Math.max(this.#latest, clock)
  }
}
