import { randomBytes } from 'node:crypto'
import { expect, onTestFinished, test } from 'vitest'
import { BlobPart } from '../../src/base/generated/wire.ts'
import { limits } from '../../src/base/limits.ts'
import { identityFromSeed } from '../../src/log/identity.ts'
import { addressOf, formatEndpoint, parseEndpoint } from '../../src/mesh/address.ts'
import { FrameChannel } from '../../src/mesh/channel.ts'
import { Node } from '../../src/mesh/node.ts'
import { doorway } from '../support/faults.ts'
import { loopback } from '../support/stations.ts'

async function startNode() {
  const seed = randomBytes(32)
  const node = await Node.create({ seed, listen: parseEndpoint(loopback), muxers: ['yamux'] })
  await node.start()
  onTestFinished(() => node.libp2p.stop())
  return { node, station: identityFromSeed(seed).station }
}

// The patch under test uses two private members of yamux's stream, so an upgrade could silently undo it.
test('small frames are not answered one by one, and the window still reopens', async () => {
  const [sender, receiver] = [await startNode(), await startNode()]
  const accepted = Promise.withResolvers<FrameChannel>()
  await receiver.node.libp2p.handle('/test/1', (stream) => accepted.resolve(new FrameChannel(stream)))
  const door = await doorway(formatEndpoint(receiver.node.endpoint))
  const connection = await sender.node.connect(receiver.station, [addressOf(parseEndpoint(door.address))])
  const [near, far] = [new FrameChannel(await connection.newStream('/test/1')), await accepted.promise]
  const pass = async (frames: number, bytes: number) => {
    for (let sent = 0; sent < frames; sent++) {
      near.send(BlobPart, { content: { $case: 'data', value: Buffer.alloc(bytes) } })
      expect((await far.receive(BlobPart))?.content?.value).toHaveLength(bytes)
    }
  }

  await pass(10, 100)
  const before = door.bytes
  await pass(200, 100)
  expect(door.bytes - before).toBeLessThan(200)
  await pass(200, limits.blobWindowBytes / 64)
})
