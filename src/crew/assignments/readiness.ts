import type { Environment } from '../../log/environment.ts'
import type { Log } from '../../log/log.ts'
import type { Replicator } from '../../log/replicator.ts'
import type { Crew } from '../kernel/crew.ts'
import { kinds } from '../kernel/kinds.ts'
import { pauseOn } from './access.ts'
import type { Assignment } from './assignment.ts'

/**
 * Decides when this station has synced enough to act on an assignment. A station whose home was restored or
 * copied may not know which assignments it has already started.
 */
export class Readiness {
  /** Every member has been dialled once since the start. */
  hasTriedEveryone = false
  /** Another process has written with this station's key since this one started. */
  hasSeenCopy = false
  readonly #crew: Crew
  readonly #replicator: Replicator
  /** Summonses and resumes that this process wrote. No earlier process can have acted on them. */
  readonly #fresh = new Set<string>()
  /** Stations that this process has caught up with. */
  readonly #heardFrom = new Set<string>()

  constructor(
    { log, crew, replicator }: { log: Log; crew: Crew; replicator: Replicator },
    environment: Environment,
  ) {
    this.#crew = crew
    this.#replicator = replicator
    const startedMs = environment.now()
    log.on('sealed', ({ entries }) => {
      for (const entry of entries)
        if (kinds.summons.of(entry)?.host === crew.self || kinds.pause.of(entry)?.paused === false)
          this.#fresh.add(entry.id)
    })
    // This listener goes before the views', so that a copy is noticed before its segments can start any work.
    log.prependListener('stored', ({ segments }, source) => {
      this.hasSeenCopy ||=
        source !== undefined &&
        segments.some(
          ({ station, time }) => station === crew.self && time > startedMs && time <= environment.now(),
        )
    })
    replicator.on('caughtUp', (station) => this.#heardFrom.add(station))
  }

  /**
   * Whether this station has caught up with some member since it started, and is not known to lack any of its
   * own segments.
   */
  get hasOwnHistory(): boolean {
    return this.#heardFrom.size > 0 && !this.#replicator.isBehindOn(this.#crew.self)
  }

  allows(assignment: Assignment): boolean {
    const crew = this.#crew
    const { id, summoner, acceptance, releaseAsked } = assignment
    if (this.hasSeenCopy || crew.roster.isOut(crew.self)) return false
    if (acceptance && (releaseAsked || this.#fresh.has(pauseOn(crew, assignment)?.entry.id ?? '')))
      return true
    if (this.#fresh.has(id) || crew.roster.members.length === 1) return true
    const hasSynced = this.#heardFrom.has(summoner) || (this.hasTriedEveryone && this.#heardFrom.size > 0)
    return hasSynced && !this.#replicator.isBehindOn(crew.self) && !this.#replicator.isBehindOn(summoner)
  }

  forget(assignment: string): void {
    this.#fresh.delete(assignment)
  }
}
