import { EventEmitter } from 'node:events'
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire'
import { CrewError } from '../base/errors.ts'
import { BlobPart, BlobRequest, Credit } from '../base/generated/wire.ts'
import { limits } from '../base/limits.ts'
import { until } from '../base/waiting.ts'
import { type BlobStore, readFrom } from './blob-store.ts'
import { FrameChannel } from './channel.ts'
import type { Link } from './link.ts'
import type { Tail } from './live-file.ts'
import type { Mesh } from './mesh.ts'

export const blobProtocol = '/crewmesh/blob/1'

/** Gives an agent's raw output, or undefined if there is none that the asking station may see. */
type ScreenFor = (station: string, assignment: string, tail: Tail) => AsyncIterable<Buffer> | undefined

export function serveBlobs(mesh: Mesh, store: BlobStore, screenFor: ScreenFor): Promise<void> {
  const contentFor = (station: string, { source, offset, soFar }: BlobRequest, signal: AbortSignal) => {
    if (source?.$case === 'live') return store.live(source.value)?.tail({ offset, soFar, signal })
    if (source?.$case === 'screen') return screenFor(station, source.value, { offset, soFar, signal })
    if (!source || !store.has(source.value)) return undefined
    const hash = source.value
    return store.traffic.track(
      { hash, direction: 'out', doneBytes: offset },
      readFrom(store.path(hash), offset),
    )
  }
  return mesh.handle(blobProtocol, async (channel, connection) => {
    const link = mesh.linkOn(connection)
    if (!link) throw new Error('not a member')
    const request = await channel.receive(BlobRequest)
    const readerLeft = new AbortController()
    const content = request && contentFor(link.station, request, readerLeft.signal)
    if (content) await sendOnCredit(channel, content, readerLeft)
    channel.send(BlobPart, { content: { $case: content ? 'end' : 'missing', value: true } })
    await channel.stream.close()
  })
}

/** The protobuf header of `BlobPart.data`. It is written by hand, as the codec would copy the chunk twice. */
const dataHeader = (chunk: Uint8Array) =>
  new BinaryWriter().tag(1, WireType.LengthDelimited).uint32(chunk.length).finish()

/**
 * Sends only as many bytes as the reader has granted, because mplex has no flow control and libp2p's write
 * buffer has no limit.
 */
async function sendOnCredit(
  channel: FrameChannel,
  content: AsyncIterable<Buffer>,
  readerLeft: AbortController,
) {
  const credits = new EventEmitter()
  let credit = 0
  const collectCredit = async () => {
    for (let granted = await channel.receive(Credit); granted; granted = await channel.receive(Credit)) {
      credit += granted.bytes
      credits.emit('granted')
    }
  }
  const leave = () => readerLeft.abort()
  collectCredit().then(leave, leave)

  const { signal } = readerLeft
  for await (const chunk of content) {
    await until(() => credit >= chunk.length, [[credits, 'granted']], { signal })
    credit -= chunk.length
    if (!channel.sendEncoded(dataHeader(chunk), chunk)) await channel.stream.onDrain({ signal })
  }
}

/** Streams a blob or live file from another station, no faster than the caller consumes it. */
export async function* download(
  link: Link,
  request: BlobRequest,
  signal?: AbortSignal,
): AsyncGenerator<Uint8Array> {
  const channel = new FrameChannel(await link.connection.newStream(blobProtocol, { signal }))
  const hangUp = () => channel.stream.abort(new Error('the reader is done'))
  signal?.addEventListener('abort', hangUp)
  try {
    signal?.throwIfAborted()
    channel.maxBytes = limits.frameBytes
    channel.send(BlobRequest, request)
    channel.send(Credit, { bytes: limits.blobWindowBytes })
    let takenBytes = 0
    while (true) {
      const content = (await channel.receive(BlobPart))?.content
      link.noteActivity()
      if (content?.$case === 'end') return
      if (content?.$case === 'missing') throw new CrewError('unavailable', 'that station does not have it')
      if (!content) throw new Error('the transfer broke off')
      yield content.value
      takenBytes += content.value.length
      // Credit is granted by the half window, because each grant costs both ends a system call and a wake-up.
      if (takenBytes < limits.blobWindowBytes / 2) continue
      if (channel.stream.writeStatus === 'writable') channel.send(Credit, { bytes: takenBytes })
      takenBytes = 0
    }
  } finally {
    signal?.removeEventListener('abort', hangUp)
    hangUp()
  }
}
