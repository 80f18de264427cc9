import type { Connection } from '@libp2p/interface'
import { Frame, type Heartbeat, type Hello } from '../base/generated/wire.ts'
import { limits } from '../base/limits.ts'
import type { Content, Peer } from '../log/session.ts'
import type { FrameChannel } from './channel.ts'
import { stationAt } from './node.ts'
import { isRelayed } from './patches/relay.ts'

/** The long-lived stream to one member, on a connection of its own. */
export class Link implements Peer {
  readonly station: string
  readonly hello: Hello
  readonly connection: Connection
  readonly isRelayed: boolean
  readonly openedMs = performance.now()
  /** The stations that the peer can relay to. */
  neighbours: string[] = []
  /** Whether the peer is also linked to another process that has this station's key. */
  seesTwin = false
  roundTripMs: number | undefined
  /** How far the peer's clock is ahead. */
  skewMs: number | undefined
  readonly #channel: FrameChannel
  readonly #outgoing: Frame[] = []
  #missedHeartbeats = 0
  #activityCount = 0
  #beat = { number: 0, sentMs: 0 }

  constructor(connection: Connection, channel: FrameChannel, hello: Hello) {
    this.station = stationAt(connection)
    this.connection = connection
    this.isRelayed = isRelayed(connection)
    this.hello = hello
    this.#channel = channel
    channel.maxBytes = limits.frameBytes
  }

  get congested(): boolean {
    return this.#channel.stream.writeBufferLength > limits.pushBacklogBytes
  }

  /** Frames sent in one turn of the event loop share a write, except that a push is written at once. */
  send(content: Content): void {
    const isFirst = this.#outgoing.push({ content }) === 1
    if (content.$case === 'push') this.#flush()
    else if (isFirst) process.nextTick(() => this.#flush())
  }

  /** Any bytes count as a sign of life, because on a slow connection heartbeats may queue behind data. */
  noteActivity(): void {
    this.#missedHeartbeats = 0
    this.#activityCount++
  }

  /** Asks for an echo, and closes the link if nothing arrives within `limits.probeMs`. */
  probe(): void {
    const before = this.#activityCount
    this.#askForEcho()
    setTimeout(
      () => this.#activityCount === before && this.close(new Error('it did not answer')),
      limits.probeMs,
    ).unref()
  }

  close(reason: Error): void {
    this.#channel.stream.abort(reason)
    this.connection.abort(reason)
  }

  /** Sends heartbeats and passes the peer's other frames to `onFrame`, until the link ends. */
  async listen(onFrame: (content: Content) => void): Promise<void> {
    this.#channel.stream.addEventListener('message', () => this.noteActivity())
    this.#askForEcho()
    let beats = 0
    const heartbeat = setInterval(() => {
      if (++this.#missedHeartbeats > limits.missedHeartbeats) this.close(new Error('it went silent'))
      // The first heartbeat asks for an echo again, because the opening one was timed during catch-up.
      else if (beats++ % limits.heartbeatsPerEcho === 0) this.#askForEcho()
      else this.send({ $case: 'heartbeat', value: { number: 0, time: 0 } })
    }, limits.heartbeatMs)
    try {
      for (
        let frame = await this.#channel.receive(Frame);
        frame;
        frame = await this.#channel.receive(Frame)
      ) {
        const { content } = frame
        if (content?.$case === 'heartbeat') this.#echo(content.value)
        else if (content?.$case === 'echo') this.#measure(content.value)
        else if (content) onFrame(content)
      }
    } finally {
      clearInterval(heartbeat)
    }
  }

  #flush(): void {
    try {
      if (this.#outgoing.length > 0) this.#channel.send(Frame, ...this.#outgoing.splice(0))
    } catch (error) {
      this.close(error as Error)
    }
  }

  #askForEcho(): void {
    this.#beat = { number: this.#beat.number + 1, sentMs: performance.now() }
    this.send({ $case: 'heartbeat', value: { number: this.#beat.number, time: Date.now() } })
  }

  #echo({ number }: Heartbeat): void {
    if (number > 0 && !this.congested) this.send({ $case: 'echo', value: { number, time: Date.now() } })
  }

  #measure({ number, time }: Heartbeat): void {
    if (number !== this.#beat.number) return
    this.roundTripMs = performance.now() - this.#beat.sentMs
    this.skewMs = time - (Date.now() - this.roundTripMs / 2)
  }
}
