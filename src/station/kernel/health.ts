import { EventEmitter } from 'node:events'
import type { CrewError } from '../../base/errors.ts'

/** Background work that keeps failing, as `status` shows it. */
export interface Failure {
  /** What the station is trying to do, such as "erase redacted text". */
  job: string
  error: string
  attempts: number
  since: string
}

/** What is wrong with this station, kept as data so that `status` and `doctor` can name the cause. */
export class Health extends EventEmitter<{ changed: [] }> {
  #viewsFailure: CrewError | undefined
  readonly #failures = new Map<object, Failure>()

  constructor() {
    super()
    this.setMaxListeners(0)
  }

  /** Set once the views have stopped following the log. Nothing may be decided from them after that. */
  get viewsFailure(): CrewError | undefined {
    return this.#viewsFailure
  }

  /** Oldest first. */
  get failures(): Failure[] {
    return [...this.#failures.values()]
  }

  reportViewsFailure(error: CrewError): void {
    this.#viewsFailure = error
    this.emit('changed')
  }

  /** Replaces whatever was reported before for the same `job`. */
  report(job: object, failure: Failure): void {
    this.#failures.set(job, failure)
    this.emit('changed')
  }

  clear(job: object): void {
    if (this.#failures.delete(job)) this.emit('changed')
  }
}
