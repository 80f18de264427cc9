// Speaks just enough of the Agent Client Protocol to be found ready, or, given "logged-out", not to be.
import { createInterface } from 'node:readline'

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line)
  if (id === undefined || method === 'session/prompt') continue
  const isRefused = method === 'session/new' && process.argv[2] === 'logged-out'
  const answer = isRefused
    ? { error: { code: -32000, message: 'Authentication required' } }
    : { result: { protocolVersion: 1, sessionId: 'only' } }
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }))
}
