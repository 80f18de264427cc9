import { EventEmitter } from 'node:events'
import type { Heads, Want } from '../base/generated/wire.ts'
import { limits } from '../base/limits.ts'
import type { Run } from './archive.ts'
import { BodySync } from './body-sync.ts'
import type { Environment } from './environment.ts'
import type { Log } from './log.ts'
import { runsFor } from './pages.ts'
import { Puller } from './puller.ts'
import type { Segment } from './segment.ts'
import { type Content, type Peer, ReplicationSession } from './session.ts'
import { type CheckedRun, checkRun, checkSegment, type Rejection } from './validate.ts'

interface ReplicatorEvents {
  /** This station now holds everything that a peer held when their link opened. */
  caughtUp: [station: string]
  rejected: [station: string, reason: Rejection]
}

/**
 * Keeps the log in sync with every connected peer. An author pushes its new segments, every station announces
 * its heads, and whatever is still missing is pulled.
 */
export class Replicator extends EventEmitter<ReplicatorEvents> {
  readonly #log: Log
  readonly #environment: Environment
  readonly #isMember: (station: string) => boolean
  readonly #sessions = new Set<ReplicationSession>()
  readonly #puller: Puller
  readonly #bodySync: BodySync
  #cancelAnnouncement: (() => void) | undefined
  #pushBacklogBytes = 0

  constructor(log: Log, environment: Environment, isMember: (station: string) => boolean) {
    super()
    this.#log = log
    this.#environment = environment
    this.#isMember = isMember
    const settled = () => this.#noteCaughtUp()
    this.#puller = new Puller({ log, environment, sessions: this.#sessions, isMember, settled })
    this.#bodySync = new BodySync(log, environment, this.#sessions)
    log.on('sealed', (segment) => this.#push(segment))
    // A store that cannot be read is reported by whatever reads it next.
    log.on('restored', () => void this.#bodySync.askForAll(this.#sessions).catch(() => {}))
    log.on('stored', (run, source) => {
      this.#scheduleAnnouncement(run, source)
      this.#bodySync.inspect(run)
      // What one peer offered may have arrived in another's push, in which case no pull ends to trigger this.
      this.#noteCaughtUp()
    })
  }

  open(peer: Peer): ReplicationSession {
    const session = new ReplicationSession(peer)
    this.#sessions.add(session)
    this.#sendHeads(session, this.#log.archive.forest.stations)
    return session
  }

  close(session: ReplicationSession): void {
    this.#sessions.delete(session)
    this.#puller.drop(session)
  }

  stop(): void {
    this.#sessions.clear()
    this.#puller.stop()
    this.#bodySync.stop()
    this.#cancelAnnouncement?.()
  }

  isCaughtUpWith(station?: string): boolean {
    return [...this.#sessions].some(
      ({ caughtUp, peer }) => caughtUp && (station ?? peer.station) === peer.station,
    )
  }

  /** Whether a peer held some of `station`'s history when its link opened that has yet to arrive here. */
  isBehindOn(station: string): boolean {
    return [...this.#sessions].some(
      ({ caughtUp, firstOffers }) => !caughtUp && this.#log.archive.lacksAny(firstOffers?.get(station)),
    )
  }

  /** Pulls the histories of newly admitted stations. Offers of them were kept while they were unknown. */
  membershipChanged(): void {
    const offered = new Set([...this.#sessions].flatMap((session) => [...session.offers.keys()]))
    for (const station of offered) this.#puller.consider(station)
  }

  /** Rejects if the peer has too many requests waiting, or this station cannot read or write its log. */
  async receive(session: ReplicationSession, content: Content): Promise<void> {
    if (!this.#sessions.has(session)) return
    switch (content.$case) {
      case 'heads':
        return this.#takeHeads(session, content.value)
      case 'want':
        // The peer may have dropped our last push. If that segment's fsync is still running, this answer will
        // lack it, so clear `lastPushed` to have it announced once it is stored.
        if (content.value.station === this.#log.station) session.lastPushed = ''
        if (++session.requests > limits.peerRequests)
          throw new Error(`it has over ${limits.peerRequests} requests waiting`)
        session.serving = session.serving.then(() => this.#serve(session, content.value))
        return session.serving.finally(() => session.requests--)
      case 'run': {
        const run = this.#check(session, content.value.segments)
        if (run) this.#puller.receive(session, run)
        return
      }
      case 'done':
        return this.#puller.endPage(session, content.value.station)
      case 'push':
        return this.#takePush(session, content.value.segments)
      case 'wantBodies':
        return this.#bodySync.answer(session, content.value.hashes)
      case 'bodies':
        return this.#bodySync.take(content.value.segments)
    }
  }

  #check(session: ReplicationSession, segments: Uint8Array[]): CheckedRun | undefined {
    const run = checkRun(segments, { crew: this.#log.crew, isMember: this.#isMember })
    if (typeof run !== 'string') return run
    this.emit('rejected', session.peer.station, run)
    return undefined
  }

  async #takeHeads(session: ReplicationSession, { stations }: Heads): Promise<void> {
    for (const { station, heads } of stations) session.offer(station, heads)
    const isFirst = !session.firstOffers
    session.firstOffers ??= new Map(session.offers)
    for (const { station } of stations) this.#puller.consider(station)
    if (!isFirst) return
    this.#noteCaughtUp()
    await this.#bodySync.askForAll([session])
  }

  async #takePush(session: ReplicationSession, segments: Uint8Array[]): Promise<void> {
    const { station } = session.peer
    const bytes = segments[0]?.length ?? 0
    const hasRoom = this.#pushBacklogBytes < limits.pushBacklogBytes
    const run = hasRoom && this.#isMember(station) ? this.#check(session, segments) : undefined
    const pushed = run?.[0] ?? (segments[0] && checkSegment(segments[0], this.#log.crew))
    if (typeof pushed !== 'object') return
    session.lastReceived = pushed.hash
    if (run) {
      this.#pushBacklogBytes += bytes
      const rejection = await this.#log.ingest(run, session)
      this.#pushBacklogBytes -= bytes
      if (!rejection) return
    }
    session.offerLastReceived()
    this.#puller.consider(station)
  }

  async #serve(session: ReplicationSession, { station, have }: Want): Promise<void> {
    for await (const segments of runsFor(this.#log.archive, station, have)) {
      if (!this.#sessions.has(session)) return
      session.peer.send({ $case: 'run', value: { segments } })
    }
    session.peer.send({ $case: 'done', value: { station } })
  }

  #push(segment: Segment): void {
    const push: Content = { $case: 'push', value: { segments: [segment.bytes] } }
    for (const session of this.#sessions) {
      if (session.peer.congested) continue
      session.peer.send(push)
      session.lastPushed = segment.hash
    }
  }

  #scheduleAnnouncement({ segments }: Run, source: unknown): void {
    const last = segments.at(-1)
    if (!last) return
    for (const session of this.#sessions) {
      if (session === source || session.lastPushed === last.hash) continue
      session.unannounced.add(last.station)
      this.#cancelAnnouncement ??= this.#environment.after(limits.announceDelayMs, () => this.#announce())
    }
  }

  #announce(): void {
    this.#cancelAnnouncement = undefined
    for (const session of this.#sessions) {
      if (session.unannounced.size > 0) this.#sendHeads(session, [...session.unannounced])
      session.unannounced.clear()
    }
  }

  #sendHeads({ peer }: ReplicationSession, changed: string[]): void {
    const stations = changed.map((station) => ({ station, heads: this.#log.archive.forest.heads(station) }))
    peer.send({ $case: 'heads', value: { stations } })
  }

  #noteCaughtUp(): void {
    const isMissing = ([station, heads]: [string, string[]]) =>
      this.#isMember(station) && this.#log.archive.lacksAny(heads)
    for (const session of this.#sessions) {
      if (session.caughtUp || !session.firstOffers || [...session.firstOffers].some(isMissing)) continue
      session.caughtUp = true
      this.emit('caughtUp', session.peer.station)
    }
  }
}
