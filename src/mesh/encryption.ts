import { noise } from '@chainsafe/libp2p-noise'
import type { ConnectionEncrypter, MessageStream } from '@libp2p/interface'

/** Noise hands TCP each frame in about five pieces, and TCP would send each piece as a packet of its own. */
function joiningPieces(connection: MessageStream): MessageStream {
  const send = connection.send.bind(connection)
  connection.send = (data) => send(data.subarray())
  return connection
}

/** Noise, with one write for each frame. */
export function encryption(components: Parameters<ReturnType<typeof noise>>[0]): ConnectionEncrypter {
  const inner = noise()(components)
  return {
    protocol: inner.protocol,
    secureInbound: (connection, options) => inner.secureInbound(joiningPieces(connection), options),
    secureOutbound: (connection, options) => inner.secureOutbound(joiningPieces(connection), options),
  }
}
