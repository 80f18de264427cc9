// Without an address, listens and reports its own. With one, reads what that end sends and reports the time taken.
import '../../../src/base/polyfill.ts'
import { randomBytes } from 'node:crypto'
import { noise } from '@chainsafe/libp2p-noise'
import { yamux } from '@chainsafe/libp2p-yamux'
import { tcp } from '@libp2p/tcp'
import { multiaddr } from '@multiformats/multiaddr'
import { createLibp2p } from 'libp2p'
import { elapsedMs } from '../measure.ts'

const [mebibytes, address] = process.argv.slice(2)
const bytes = Number(mebibytes) * 2 ** 20
const windowBytes = 2 * 2 ** 20
const protocol = '/bulk/1'
const node = await createLibp2p({
  addresses: { listen: address ? [] : ['/ip4/127.0.0.1/tcp/0'] },
  transports: [tcp()],
  connectionEncrypters: [noise()],
  streamMuxers: [
    yamux({ streamOptions: { initialStreamWindowSize: windowBytes, maxStreamWindowSize: windowBytes } }),
  ],
})
process.on('disconnect', () => process.exit())

if (address) {
  const connection = await node.dial(multiaddr(address))
  const ms = await elapsedMs(async () => {
    let received = 0
    for await (const chunk of await connection.newStream(protocol)) received += chunk.byteLength
    if (received !== bytes) throw new Error('the stream came short')
  })
  process.send?.(ms)
} else {
  const chunk = randomBytes(2 ** 18)
  await node.handle(protocol, async (stream) => {
    for (let sent = 0; sent < bytes; sent += chunk.length) if (!stream.send(chunk)) await stream.onDrain()
    await stream.close()
  })
  process.send?.(String(node.getMultiaddrs()[0]))
}
