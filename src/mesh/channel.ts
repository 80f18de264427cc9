import type { Stream } from '@libp2p/interface'
import * as lengthPrefixed from 'it-length-prefixed'
import { pipe } from 'it-pipe'
import { Uint8ArrayList } from 'uint8arraylist'
import { limits } from '../base/limits.ts'
import { type Codec, encode } from '../base/protobuf.ts'
import { updateWindowInHalves } from './patches/muxers.ts'
import { countTowardsScavenge } from './scavenge.ts'

const framed = (...pieces: Uint8Array[]) =>
  lengthPrefixed.encode.single(new Uint8ArrayList(...pieces), { maxDataLength: limits.frameBytes })

/** Length-prefixed protobuf messages on a libp2p stream. */
export class FrameChannel {
  readonly stream: Stream
  /** The largest frame that is accepted. It is small until the other end is known to be a member. */
  maxBytes: number = limits.strangerFrameBytes
  readonly #frames: AsyncIterator<{ subarray(): Uint8Array }>

  constructor(stream: Stream) {
    this.stream = stream
    updateWindowInHalves(stream)
    const onLength = (length: number) => {
      if (length > this.maxBytes)
        throw new Error(`a frame of ${length} bytes is over the limit of ${this.maxBytes}`)
    }
    this.#frames = pipe(stream, (source) =>
      lengthPrefixed.decode(source, { maxDataLength: limits.frameBytes, onLength }),
    )
  }

  /** The next message, or undefined once the other end has finished. */
  async receive<T>(codec: Codec<T>): Promise<T | undefined> {
    const { done, value } = await this.#frames.next()
    return done ? undefined : codec.decode(value.subarray())
  }

  /** Returns false if the stream's write buffer is now full. Throws if the stream has closed. */
  send<T>(codec: Codec<T>, ...messages: T[]): boolean {
    return this.#write(new Uint8ArrayList(...messages.map((message) => framed(encode(codec, message)))))
  }

  /** Sends one message that is in pieces, without copying them. */
  sendEncoded(...pieces: Uint8Array[]): boolean {
    return this.#write(framed(...pieces))
  }

  #write(frames: Uint8ArrayList): boolean {
    countTowardsScavenge(frames.length)
    return this.stream.send(frames)
  }
}
