import { limits } from '../base/limits.ts'
import type { Environment } from './environment.ts'
import type { Log } from './log.ts'
import type { Session } from './session.ts'
import type { CheckedRun, Rejection } from './validate.ts'

interface Pull {
  session: Session
  /** What the peer was offering when it was asked. */
  offer: string[] | undefined
  /** The ends of what has arrived. Naming them in the next request guarantees progress on any history. */
  reached: Set<string>
  page: Promise<Rejection | undefined>[]
  cancelDeadline(): void
}

export interface PullerContext {
  log: Log
  environment: Environment
  sessions: Set<Session>
  isMember(station: string): boolean
  /** A pull has ended, well or badly. */
  settled(): void
}

/** Fetches what peers offer and this station lacks. One pull for each station, so nothing arrives twice. */
export class Puller {
  readonly #context: PullerContext
  readonly #pulls = new Map<string, Pull>()
  readonly #graces = new Map<string, () => void>()

  constructor(context: PullerContext) {
    this.#context = context
  }

  /** Starts a pull if any peer offers something new from this station. */
  consider(station: string, graceIsOver = false): void {
    const { log, environment, sessions, isMember } = this.#context
    if (this.#pulls.has(station) || !isMember(station)) return
    const offering = [...sessions].filter((session) => {
      if (session.offers.get(station)?.some((hash) => !log.archive.has(hash))) return true
      session.offers.delete(station)
      return false
    })
    const session = offering.find(({ peer }) => peer.station === station) ?? offering[0]
    if (!session) return

    const authorIsHere = station === log.station || [...sessions].some(({ peer }) => peer.station === station)
    const pushIsLikely = authorIsHere && session.caughtUp && session.peer.station !== station
    if (!pushIsLikely || graceIsOver) {
      this.#request(station, session, new Set())
    } else if (!this.#graces.has(station)) {
      const endGrace = () => {
        this.#graces.delete(station)
        this.consider(station, true)
      }
      this.#graces.set(station, environment.after(limits.pushGraceMs, endGrace))
    }
  }

  /** A run in answer to a request. */
  receive(session: Session, run: CheckedRun): void {
    const [first, last] = [run[0], run.at(-1)]
    const pull = first && this.#pulls.get(first.station)
    if (!first || !last || pull?.session !== session) return
    for (const parent of first.parents) pull.reached.delete(parent)
    pull.reached.add(last.hash)
    pull.page.push(this.#context.log.ingest(run, session).catch(() => 'missing-parent'))
    pull.cancelDeadline()
    pull.cancelDeadline = this.#deadline(first.station, session)
  }

  async endPage(session: Session, station: string): Promise<void> {
    const pull = this.#pulls.get(station)
    if (pull?.session !== session) return
    pull.cancelDeadline()
    const outcomes = await Promise.all(pull.page)
    if (this.#pulls.get(station) !== pull) return

    const wantsMore = session.offers.get(station)?.some((hash) => !this.#context.log.archive.has(hash))
    const progressed = outcomes.length > 0 && outcomes.every((rejection) => !rejection)
    if (wantsMore && progressed) this.#request(station, session, pull.reached)
    else if (wantsMore && session.offers.get(station) !== pull.offer)
      this.#request(station, session, new Set())
    else this.#end(station, session)
  }

  drop(session: Session): void {
    for (const [station, pull] of [...this.#pulls]) if (pull.session === session) this.#end(station, session)
  }

  stop(): void {
    for (const pull of this.#pulls.values()) pull.cancelDeadline()
    for (const cancel of this.#graces.values()) cancel()
    this.#pulls.clear()
  }

  #request(station: string, session: Session, reached: Set<string>): void {
    const offer = session.offers.get(station)
    this.#pulls.set(station, {
      session,
      offer,
      reached,
      page: [],
      cancelDeadline: this.#deadline(station, session),
    })
    const have = [...this.#context.log.archive.forest.landmarks(station), ...reached]
    session.peer.send({ $case: 'want', value: { station, have } })
  }

  #deadline(station: string, session: Session): () => void {
    return this.#context.environment.after(limits.pullMs, () => {
      // The offer stands, but any other peer that has the same is asked first.
      const { sessions } = this.#context
      if (sessions.delete(session)) sessions.add(session)
      this.#pulls.delete(station)
      this.consider(station, true)
    })
  }

  /** Whatever the peer offered has either arrived or will not, so others get their turn. */
  #end(station: string, session: Session): void {
    this.#pulls.get(station)?.cancelDeadline()
    this.#pulls.delete(station)
    session.forget(station)
    this.consider(station)
    this.#context.settled()
  }
}
