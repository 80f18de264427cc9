import type { ErrorCode } from '../../base/error-codes.ts'
import { CrewError, codeOf, messageOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { Core } from './core.ts'

export type ReconcilerDeps = Pick<Core, 'environment' | 'health' | 'say'>

export interface Job {
  /** At most one job runs under each key. */
  key: string
  /** What it does, to follow "could not" in the log and in `status`. */
  description: string
  run(): Promise<unknown>
  /** Its end changes nothing that `plan` looks at, so no pass need follow it. */
  isIndependent?: boolean
}

interface Retry {
  attempts: number
  sinceMs: number
  error: string
  /** Undefined once the next attempt is due. */
  cancelWait: (() => void) | undefined
}

const planKey = Symbol('plan')

/** The station cannot write at all. `status` names that cause once, so it is not repeated for every job. */
const stationWideCodes: ErrorCode[] = ['removed', 'log-closed', 'views-failed', 'station-stopping']

/**
 * Runs one service's background work. On each pass, `plan` compares the views with what should be, and calls `want`
 * for every job that is still needed. So a service keeps no queue, and a restart loses nothing.
 *
 * A job that throws is tried again, at growing intervals, for as long as it is wanted, and is reported to `Health`
 * if it keeps failing. A job that throws `unavailable` has not failed: it waits for `retryUnavailable`.
 */
export class Reconciler {
  readonly #core: ReconcilerDeps
  readonly #description: string
  readonly #plan: () => void
  readonly #running = new Map<string, Promise<void>>()
  readonly #retries = new Map<string | symbol, Retry>()
  readonly #unavailable = new Set<string>()
  readonly #requests = new Map<string, { job: Job; cancelWait: (() => void) | undefined }>()
  /** The requests that the next pass is to look at. There may be thousands of others, which it must not go through. */
  readonly #dueRequests = new Set<string>()
  /** The keys and the earliest deadline that the current pass has named. */
  readonly #wanted = new Set<string | symbol>()
  #deadlineMs = Number.POSITIVE_INFINITY
  #cancelDeadline: (() => void) | undefined
  #isPassDue = false
  #isStopped = false

  /** `description` is of the service as a whole, in case `plan` itself throws. The first pass follows by itself. */
  constructor(core: ReconcilerDeps, description: string, plan: () => void = () => {}) {
    this.#core = core
    this.#description = description
    this.#plan = plan
    this.wake()
  }

  /** Asks for a pass. It runs after the caller has returned, so never inside the log's flush, and once for a burst. */
  readonly wake = (): void => {
    if (this.#isPassDue) return
    this.#isPassDue = true
    queueMicrotask(() => this.#pass())
  }

  /** For `plan`: starts a job now, unless it is running or its next attempt is not due. */
  want(job: Job): void {
    const { key } = job
    this.#wanted.add(key)
    if (!this.isBusy(key) && !this.#retries.get(key)?.cancelWait) this.#running.set(key, this.#attempt(job))
  }

  /** For `plan`: asks for another pass by this time on the clock. */
  wakeAt(timeMs: number): void {
    this.#deadlineMs = Math.min(this.#deadlineMs, timeMs)
  }

  /** Wants a job that no view shows the need for, until it succeeds. It replaces any earlier request with its key. */
  request(job: Job, delayMs = 0): void {
    if (this.#isStopped) return
    this.#requests.get(job.key)?.cancelWait?.()
    const request = { job, cancelWait: undefined }
    this.#requests.set(job.key, request)
    if (delayMs > 0) this.#holdBack(job.key, request, delayMs)
    else this.#wakeFor(job.key)
  }

  /** Whether a job is running or waits for a source, so that `plan` can skip working out whether it is needed. */
  isBusy(key: string): boolean {
    return this.#running.has(key) || this.#unavailable.has(key)
  }

  /** Why a job keeps failing, if it does. */
  problemWith(key: string): string | undefined {
    const retry = this.#retries.get(key)
    return retry && retry.attempts >= limits.reportedAttempts ? retry.error : undefined
  }

  /** Notes that no station within reach has the blob that this key needs. */
  noteUnavailable(key: string): void {
    this.#unavailable.add(key)
  }

  /** Call when another station may have come within reach. */
  readonly retryUnavailable = (): void => {
    for (const key of this.#unavailable) this.#wakeFor(key)
    this.#unavailable.clear()
    this.wake()
  }

  /** Forgets earlier failures and tries at once, for when a person asks for the work again. */
  retryNow(): void {
    for (const key of this.#retries.keys()) {
      this.#forget(key)
      this.#wakeFor(key)
    }
    this.wake()
  }

  /** Starts nothing more, and resolves once the running jobs have ended. */
  async stop(): Promise<void> {
    this.#isStopped = true
    this.#cancelDeadline?.()
    for (const { cancelWait } of [...this.#retries.values(), ...this.#requests.values()]) cancelWait?.()
    await Promise.all(this.#running.values())
  }

  #wakeFor(key: string | symbol): void {
    if (typeof key === 'string' && this.#requests.has(key)) this.#dueRequests.add(key)
    this.wake()
  }

  #pass(): void {
    this.#isPassDue = false
    if (this.#isStopped || this.#core.health.viewsFailure) return
    this.#wanted.clear()
    this.#deadlineMs = Number.POSITIVE_INFINITY
    try {
      this.#plan()
    } catch (error) {
      this.#noteFailure(planKey, this.#description, error)
      return
    }
    this.#wantRequested()
    for (const key of this.#retries.keys()) {
      const isUnderWay = typeof key === 'string' && (this.#running.has(key) || this.#requests.has(key))
      if (!this.#wanted.has(key) && !isUnderWay) this.#forget(key)
    }

    const { environment } = this.#core
    this.#cancelDeadline?.()
    if (this.#deadlineMs === Number.POSITIVE_INFINITY) return
    const waitMs = Math.min(this.#deadlineMs - environment.now(), limits.deadlineCheckMs)
    this.#cancelDeadline = environment.after(Math.max(0, waitMs), this.wake)
  }

  #wantRequested(): void {
    for (const key of this.#dueRequests) {
      this.#dueRequests.delete(key)
      const request = this.#requests.get(key)
      if (!request || request.cancelWait) continue
      const run = async () => {
        await request.job.run()
        // A request that came while this one ran still stands.
        if (this.#requests.get(key) === request) this.#requests.delete(key)
      }
      this.want({ ...request.job, run })
    }
  }

  async #attempt({ key, description, run, isIndependent }: Job): Promise<void> {
    try {
      // The wrapper turns a throw into a rejection, so that `want` has noted the job before it ends.
      await (async () => run())()
      this.#forget(key)
    } catch (error) {
      if (codeOf(error) === 'unavailable') this.noteUnavailable(key)
      else this.#noteFailure(key, description, error)
    }
    this.#running.delete(key)
    if (!isIndependent || this.#requests.has(key)) this.#wakeFor(key)
  }

  #noteFailure(key: string | symbol, description: string, thrown: unknown): void {
    if (this.#isStopped) return
    const { environment, health, say } = this.#core
    const retry = this.#retries.get(key) ?? {
      attempts: 0,
      sinceMs: environment.now(),
      error: '',
      cancelWait: undefined,
    }
    this.#retries.set(key, retry)
    const error = messageOf(thrown)
    const isOwnFault = !(thrown instanceof CrewError && stationWideCodes.includes(thrown.code))
    if (isOwnFault && error !== retry.error) say(`could not ${description}, and will try again: ${error}`)
    retry.error = error
    retry.cancelWait?.()
    this.#holdBack(key, retry, Math.min(limits.retryMs * 2 ** retry.attempts++, limits.longestRetryMs))
    const { attempts, sinceMs } = retry
    if (!isOwnFault) health.clear(retry)
    else if (attempts >= limits.reportedAttempts)
      health.report(retry, { job: description, error, attempts, since: new Date(sinceMs).toISOString() })
  }

  /** Uses a timer and not the clock, so that setting the clock back does not put the work off. */
  #holdBack(key: string | symbol, waiting: Pick<Retry, 'cancelWait'>, delayMs: number): void {
    waiting.cancelWait = this.#core.environment.after(delayMs, () => {
      waiting.cancelWait = undefined
      this.#wakeFor(key)
    })
  }

  #forget(key: string | symbol): void {
    const retry = this.#retries.get(key)
    if (!retry) return
    retry.cancelWait?.()
    this.#retries.delete(key)
    this.#core.health.clear(retry)
  }
}
