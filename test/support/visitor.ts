import { randomBytes } from 'node:crypto'
import { onTestFinished } from 'vitest'
import { listenAddress, parseEndpoint } from '../../src/mesh/address.ts'
import { FrameChannel } from '../../src/mesh/channel.ts'
import { Node } from '../../src/mesh/node.ts'
import type { Muxer } from '../../src/mesh/patches/muxers.ts'
import { loopback, type TestStation } from './stations.ts'

/** A bare libp2p node with a connection to a station. Without a member's seed, it is a stranger. */
export async function visit(station: TestStation, options: { seed?: Uint8Array; muxer?: Muxer } = {}) {
  const { seed = randomBytes(32), muxer = 'yamux' } = options
  const node = await Node.create({ seed, listen: parseEndpoint(loopback), muxers: [muxer] })
  await node.start()
  onTestFinished(async () => node.libp2p.stop())
  const { stationId, listen } = await station.client.status()
  const connection = await node.connect(stationId, [await listenAddress(parseEndpoint(listen))])
  const open = async (protocol: string) => new FrameChannel(await connection.newStream(protocol))
  return { node, connection, open }
}
