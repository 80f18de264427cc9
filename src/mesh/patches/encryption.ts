import { noise } from '@chainsafe/libp2p-noise'
import type { ConnectionEncrypter, MessageStream } from '@libp2p/interface'

/** Noise hands TCP each frame in about five pieces, and TCP would send each piece as a packet of its own. */
function joiningPieces(connection: MessageStream): MessageStream {
  const send = connection.send.bind(connection)
  connection.send = (data) => send(data.subarray())
  return connection
}

/** Noise finds the end of whatever arrives by throwing an error, whose stack trace costs more than the decrypting. */
function withoutStackTraces(connection: MessageStream): MessageStream {
  const dispatchEvent = connection.dispatchEvent.bind(connection)
  connection.dispatchEvent = (event) => {
    const { stackTraceLimit } = Error
    if (event.type === 'message') Error.stackTraceLimit = 0
    try {
      return dispatchEvent(event)
    } finally {
      Error.stackTraceLimit = stackTraceLimit
    }
  }
  return connection
}

const tuned = (connection: MessageStream) => withoutStackTraces(joiningPieces(connection))

/** Noise, with one write for each frame. */
export function encryption(components: Parameters<ReturnType<typeof noise>>[0]): ConnectionEncrypter {
  const inner = noise()(components)
  return {
    protocol: inner.protocol,
    secureInbound: (connection, options) => inner.secureInbound(tuned(connection), options),
    secureOutbound: (connection, options) => inner.secureOutbound(tuned(connection), options),
  }
}
