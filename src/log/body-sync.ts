import { limits } from '../base/limits.ts'
import type { Run } from './archive.ts'
import type { Environment } from './environment.ts'
import type { Log } from './log.ts'
import type { ReplicationSession } from './session.ts'
import { checkSegment } from './validate.ts'

/** Fetches the text that stored segments arrived without, and gives peers the text that they lack. */
export class BodySync {
  readonly #log: Log
  readonly #environment: Environment
  readonly #sessions: Set<ReplicationSession>
  #cancelRetry: (() => void) | undefined

  constructor(log: Log, environment: Environment, sessions: Set<ReplicationSession>) {
    this.#log = log
    this.#environment = environment
    this.#sessions = sessions
  }

  async askForAll(sessions: Iterable<ReplicationSession>): Promise<void> {
    this.#ask(sessions, await this.#log.archive.incomplete())
  }

  inspect({ segments }: Run): void {
    const incomplete = segments.filter((segment) => segment.entries.some((entry) => entry.lacksBody))
    const hashes = incomplete.map((segment) => segment.hash)
    this.#ask(this.#sessions, hashes)
  }

  answer({ peer }: ReplicationSession, hashes: string[]): void {
    for (const hash of hashes) {
      const segment = peer.congested ? undefined : this.#log.archive.segment(hash)
      if (segment) peer.send({ $case: 'bodies', value: { segments: [segment.bytes] } })
    }
  }

  async take(copies: Uint8Array[]): Promise<void> {
    for (const bytes of copies) {
      const copy = checkSegment(bytes, this.#log.crew)
      if (typeof copy !== 'string') await this.#log.fillBodies(copy)
    }
  }

  stop(): void {
    this.#cancelRetry?.()
  }

  /**
   * Asks peers for missing text, and retries, since a peer may be congested or may get the text later. The
   * delay doubles each time, because the text may be lost for good.
   */
  #ask(sessions: Iterable<ReplicationSession>, hashes: string[], retryMs: number = limits.pullMs): void {
    if (hashes.length === 0 || this.#sessions.size === 0) return
    for (const { peer } of sessions) peer.send({ $case: 'wantBodies', value: { hashes } })
    this.#cancelRetry?.()
    this.#cancelRetry = this.#environment.after(retryMs, () => {
      this.#log.archive.incomplete().then(
        (left) => this.#ask(this.#sessions, left, Math.min(2 * retryMs, limits.longestWaitMs)),
        // A store that cannot be read is reported by whatever reads it next.
        () => {},
      )
    })
  }
}
