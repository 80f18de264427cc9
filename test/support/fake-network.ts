import { Frame } from '../../src/base/generated/wire.ts'
import { limits } from '../../src/base/limits.ts'
import { encode } from '../../src/base/protobuf.ts'
import type { Replicator } from '../../src/log/replicator.ts'
import type { Content, Peer } from '../../src/log/session.ts'
import type { Timeline } from './fake-environment.ts'

export interface Endpoint {
  id: string
  replicator: Replicator
}

/** One direction of a link. Frames are really encoded, and arrive in order or not at all. */
export class Wire implements Peer {
  readonly station: string
  congested = false
  /** How long the next frame takes. It never overtakes an earlier one. */
  latencyMs = 2
  /** Stands for a sender that misbehaves. Returning nothing drops the frame. */
  alter: (content: Content) => Content | undefined = (content) => content
  /** Every frame arrives twice. */
  duplicates = false
  readonly sent: Content[] = []
  readonly #timeline: Timeline
  readonly #deliver: (content: Content) => void
  #lastArrivalMs = 0

  constructor(timeline: Timeline, station: string, deliver: (content: Content) => void) {
    this.#timeline = timeline
    this.station = station
    this.#deliver = deliver
  }

  send(original: Content): void {
    const content = this.alter(original)
    if (!content) return
    const bytes = encode(Frame, { content })
    if (bytes.length > limits.frameBytes) throw new Error(`a frame of ${bytes.length} bytes ends the link`)
    this.sent.push(content)
    const { nowMs } = this.#timeline
    this.#lastArrivalMs = Math.max(this.#lastArrivalMs, nowMs + this.latencyMs)
    for (const _ of this.duplicates ? [1, 2] : [1])
      this.#timeline.after(this.#lastArrivalMs - nowMs, () =>
        this.#deliver(Frame.decode(bytes).content as Content),
      )
  }

  /** The segments that were pushed, or sent in answer to requests. */
  get segments(): Uint8Array[] {
    return this.sent.flatMap(({ $case, value }) =>
      $case === 'run' || $case === 'push' ? value.segments : [],
    )
  }
}

export interface FakeLink {
  ends: [Endpoint, Endpoint]
  /** From the first end to the second. */
  there: Wire
  back: Wire
  /** Whatever is on its way is lost. */
  cut(): void
}

/** Joins real replicators. An error in one is left unhandled, which fails the test run. */
export class FakeNetwork {
  readonly links = new Set<FakeLink>()
  /** Of every link there has been. */
  readonly wires: Wire[] = []
  readonly #timeline: Timeline

  constructor(timeline: Timeline) {
    this.#timeline = timeline
  }

  connect(first: Endpoint, second: Endpoint): FakeLink {
    // An endpoint gets a new replicator when it restarts, and this link belongs to the present one.
    const [near, far] = [first.replicator, second.replicator]
    const there = new Wire(this.#timeline, second.id, (content) => void far.receive(farSession, content))
    const back = new Wire(this.#timeline, first.id, (content) => void near.receive(nearSession, content))
    const [nearSession, farSession] = [near.open(there), far.open(back)]
    const cut = () => {
      this.links.delete(link)
      near.close(nearSession)
      far.close(farSession)
    }
    const link: FakeLink = { ends: [first, second], there, back, cut }
    this.links.add(link)
    this.wires.push(there, back)
    return link
  }

  between(first: Endpoint, second: Endpoint): FakeLink | undefined {
    return [...this.links].find(({ ends }) => ends.includes(first) && ends.includes(second))
  }

  isolate(endpoint: Endpoint): void {
    for (const link of [...this.links]) if (link.ends.includes(endpoint)) link.cut()
  }
}
