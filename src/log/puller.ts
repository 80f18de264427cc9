import { limits } from '../base/limits.ts'
import type { Environment } from './environment.ts'
import type { Log } from './log.ts'
import type { ReplicationSession } from './session.ts'
import type { CheckedRun, Rejection } from './validate.ts'

interface Pull {
  station: string
  session: ReplicationSession
  /** What the peer was offering when it was asked. */
  offer: string[] | undefined
  /**
   * The last segments that this pull has received. The next request names them, which guarantees progress
   * even when neither side knows the other's heads.
   */
  reached: Set<string>
  page: Promise<Rejection | undefined>[]
  /** Whether the page before this one could be stored. */
  pageBefore: Promise<boolean>
  /** The peer missed the deadline, so another peer may be asked. A late answer is still accepted. */
  isOverdue: boolean
  cancelDeadline(): void
}

export interface PullerContext {
  log: Log
  environment: Environment
  sessions: Set<ReplicationSession>
  isMember(station: string): boolean
  /** Called when a pull ends, whether or not it succeeded. */
  settled(): void
}

/**
 * Fetches the segments that peers offer and this station lacks. Each station's history is pulled from one
 * peer at a time, so that nothing arrives twice.
 */
export class Puller {
  readonly #context: PullerContext
  readonly #pulls = new Set<Pull>()
  readonly #graceTimers = new Map<string, () => void>()

  constructor(context: PullerContext) {
    this.#context = context
  }

  /** Starts a pull if any peer offers something new from this station. */
  consider(station: string, graceIsOver = false): void {
    const { log, environment, sessions, isMember } = this.#context
    if (this.#isPulling(station) || !isMember(station)) return
    const offering = [...sessions].filter((session) => {
      // A peer gets one request for a station at a time, because two answers could not be told apart.
      if (log.archive.lacksAny(session.offers.get(station))) return !this.#pullFrom(session, station)
      session.offers.delete(station)
      return false
    })
    const session = offering.find(({ peer }) => peer.station === station) ?? offering[0]
    if (!session) return

    const authorIsHere = station === log.station || [...sessions].some(({ peer }) => peer.station === station)
    const pushIsLikely = authorIsHere && session.caughtUp && session.peer.station !== station
    if (!pushIsLikely || graceIsOver) {
      this.#request(station, session, new Set())
    } else if (!this.#graceTimers.has(station)) {
      const endGrace = () => {
        this.#graceTimers.delete(station)
        this.consider(station, true)
      }
      this.#graceTimers.set(station, environment.after(limits.pushGraceMs, endGrace))
    }
  }

  /** Stores a run that a peer sent in answer to a request. */
  receive(session: ReplicationSession, run: CheckedRun): void {
    const [first, last] = [run[0], run.at(-1)]
    const pull = first && this.#pullFrom(session, first.station)
    if (!first || !last || !pull) return
    for (const parent of first.parents) pull.reached.delete(parent)
    pull.reached.add(last.hash)
    pull.page.push(this.#context.log.ingest(run, session).catch(() => 'missing-parent'))
    this.#renewDeadline(pull)
  }

  async endPage(session: ReplicationSession, station: string): Promise<void> {
    const pull = this.#pullFrom(session, station)
    if (!pull) return
    pull.cancelDeadline()
    const { archive } = this.#context.log
    const stored = Promise.all(pull.page).then((outcomes) => outcomes.every((rejection) => !rejection))
    // The next page is requested while this one is being stored, so at most two pages are in flight.
    const isFarFromDone = archive.lacksAny(pull.offer?.filter((hash) => !pull.reached.has(hash)))
    const goesOn = pull.page.length > 0 && isFarFromDone && (await pull.pageBefore)
    const progressed = goesOn || ((await stored) && (await pull.pageBefore) && pull.page.length > 0)
    if (!this.#pulls.has(pull)) return

    const offer = session.offers.get(station)
    if (!archive.lacksAny(offer) || (!progressed && offer === pull.offer)) return this.#end(pull)
    this.#pulls.delete(pull)
    if (this.#isPulling(station)) return
    if (progressed) this.#request(station, session, pull.reached, stored)
    else this.#request(station, session, new Set())
  }

  drop(session: ReplicationSession): void {
    for (const pull of [...this.#pulls]) if (pull.session === session) this.#end(pull)
  }

  stop(): void {
    for (const pull of this.#pulls) pull.cancelDeadline()
    for (const cancel of this.#graceTimers.values()) cancel()
    this.#pulls.clear()
  }

  #isPulling(station: string): boolean {
    return [...this.#pulls].some((pull) => pull.station === station && !pull.isOverdue)
  }

  #pullFrom(session: ReplicationSession, station: string): Pull | undefined {
    return [...this.#pulls].find((pull) => pull.station === station && pull.session === session)
  }

  #request(
    station: string,
    session: ReplicationSession,
    reached: Set<string>,
    pageBefore = Promise.resolve(true),
  ): void {
    const offer = session.offers.get(station)
    const pull: Pull = {
      station,
      session,
      offer,
      reached,
      page: [],
      pageBefore,
      isOverdue: false,
      cancelDeadline() {},
    }
    this.#pulls.add(pull)
    this.#renewDeadline(pull)
    const have = [...this.#context.log.archive.forest.landmarks(station), ...reached]
    session.peer.send({ $case: 'want', value: { station, have } })
  }

  #renewDeadline(pull: Pull): void {
    pull.cancelDeadline()
    pull.cancelDeadline = this.#context.environment.after(limits.pullMs, () => {
      pull.isOverdue = true
      this.consider(pull.station, true)
    })
  }

  /** Ends a pull and forgets the peer's offer, so that other peers are asked for whatever did not arrive. */
  #end(pull: Pull): void {
    pull.cancelDeadline()
    this.#pulls.delete(pull)
    pull.session.forget(pull.station)
    this.consider(pull.station)
    this.#context.settled()
  }
}
