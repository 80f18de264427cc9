import { yamux } from '@chainsafe/libp2p-yamux'
import type { Stream, StreamMuxerFactory } from '@libp2p/interface'
import { mplex } from '@libp2p/mplex'
import { limits } from '../../base/limits.ts'

export type Muxer = 'yamux' | 'mplex'

// A larger window would outgrow the stream's read buffer, and libp2p would reset it.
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

/** This yamux answers every frame with a window update, which doubles the packets. Others wait until half is used. */
export function updateWindowInHalves(established: Stream): void {
  if (!('sendWindowUpdate' in established)) return
  const stream = established as Stream & YamuxStream
  const update = stream.sendWindowUpdate.bind(stream)
  stream.sendWindowUpdate = () => {
    if (stream.recvWindowCapacity > windowBytes / 2) return
    update()
  }
}
