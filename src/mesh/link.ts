import type { Connection } from '@libp2p/interface'
import { Frame, type Hello } from '../base/generated/wire.ts'
import { limits } from '../base/limits.ts'
import type { Content, Peer } from '../log/session.ts'
import type { Channel } from './channel.ts'
import { stationAt } from './node.ts'

/** The long-lived stream to one member, on a connection of its own. */
export class Link implements Peer {
  readonly station: string
  readonly hello: Hello
  readonly connection: Connection
  readonly #channel: Channel
  #missedHeartbeats = 0

  constructor(connection: Connection, channel: Channel, hello: Hello) {
    this.station = stationAt(connection)
    this.connection = connection
    this.hello = hello
    this.#channel = channel
    channel.maxBytes = limits.frameBytes
  }

  get congested(): boolean {
    return this.#channel.stream.writeBufferLength > limits.pushBacklogBytes
  }

  send(content: Content): void {
    try {
      this.#channel.send(Frame, { content })
    } catch (error) {
      this.close(error as Error)
    }
  }

  /** Any bytes prove the peer alive: on a slow line its heartbeats may be queued behind them. */
  heard(): void {
    this.#missedHeartbeats = 0
  }

  close(reason: Error): void {
    this.#channel.stream.abort(reason)
    this.connection.abort(reason)
  }

  /** Hands over frames until the link ends. */
  async listen(onFrame: (content: Content) => void): Promise<void> {
    this.#channel.stream.addEventListener('message', () => this.heard())
    const heartbeat = setInterval(() => {
      if (++this.#missedHeartbeats > limits.missedHeartbeats) this.close(new Error('it went silent'))
      else this.send({ $case: 'heartbeat', value: {} })
    }, limits.heartbeatMs)
    try {
      for (
        let frame = await this.#channel.receive(Frame);
        frame;
        frame = await this.#channel.receive(Frame)
      ) {
        if (frame.content) onFrame(frame.content)
      }
    } finally {
      clearInterval(heartbeat)
    }
  }
}
