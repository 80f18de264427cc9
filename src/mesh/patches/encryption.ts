// Replaces `send` and `dispatchEvent` on the connection that libp2p hands to Noise. Both patches are for
// speed alone: if the libraries stop working as described, links slow down and no test fails.
import { noise } from '@chainsafe/libp2p-noise'
import type { ConnectionEncrypter, MessageStream } from '@libp2p/interface'

/**
 * Noise passes each frame to `send` as a list of about five buffers, and @libp2p/tcp writes each buffer to
 * the socket separately, as a packet of its own. Joining them makes one write.
 */
function joiningPieces(connection: MessageStream): MessageStream {
  const send = connection.send.bind(connection)
  connection.send = (data) => send(data.subarray())
  return connection
}

/**
 * Noise's length decoder learns that its buffer is empty by catching a RangeError, whose stack trace costs
 * more than the decryption. It runs inside the `message` event, so stack traces are off during that event.
 * Any other error that is created synchronously during the event has no stack either.
 */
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

/** The Noise encrypter, with both patches applied to each connection. */
export function encryption(components: Parameters<ReturnType<typeof noise>>[0]): ConnectionEncrypter {
  const inner = noise()(components)
  return {
    protocol: inner.protocol,
    secureInbound: (connection, options) => inner.secureInbound(tuned(connection), options),
    secureOutbound: (connection, options) => inner.secureOutbound(tuned(connection), options),
  }
}
