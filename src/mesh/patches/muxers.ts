import { yamux } from '@chainsafe/libp2p-yamux'
import type { Stream, StreamMuxerFactory } from '@libp2p/interface'
import { mplex } from '@libp2p/mplex'
import { limits } from '../../base/limits.ts'

export type Muxer = 'yamux' | 'mplex'

// libp2p resets a stream whose read buffer passes 4 MiB, so the window must stay below that.
const windowBytes = limits.blobWindowBytes

export const muxerFactories: Record<Muxer, () => () => StreamMuxerFactory> = {
  yamux: () =>
    yamux({
      enableKeepAlive: false,
      streamOptions: { initialStreamWindowSize: windowBytes, maxStreamWindowSize: windowBytes },
    }),
  mplex: () =>
    mplex({
      disconnectThreshold: Number.MAX_SAFE_INTEGER,
      maxUnprocessedMessageQueueSize: 4 * limits.frameBytes,
    }),
}

interface YamuxStream {
  recvWindowCapacity: number
  sendWindowUpdate(): void
}

/**
 * @chainsafe/libp2p-yamux answers every data frame with a window update, which doubles the number of packets.
 * This holds the update back until half of the window is used, as other yamux implementations do.
 *
 * Relies on YamuxStream's `sendWindowUpdate` method and its private `recvWindowCapacity`. If either is
 * renamed, the patch silently does nothing, and test/mesh/packets.test.ts fails.
 */
export function updateWindowInHalves(established: Stream): void {
  if (!('sendWindowUpdate' in established)) return
  const stream = established as Stream & YamuxStream
  const update = stream.sendWindowUpdate.bind(stream)
  stream.sendWindowUpdate = () => {
    if (stream.recvWindowCapacity > windowBytes / 2) return
    update()
  }
}
