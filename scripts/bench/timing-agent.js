// An agent that answers its first prompt with when that came, and how long it had itself taken to start.
import { Readable, Writable } from 'node:stream'
import { agent, ndJsonStream } from '@agentclientprotocol/sdk'

const startUpMs = performance.now()
agent()
  .onRequest('initialize', () => ({ protocolVersion: 1 }))
  .onRequest('session/new', () => ({ sessionId: 'only' }))
  .onRequest('session/prompt', async ({ client }) => {
    const content = { type: 'text', text: JSON.stringify({ promptedAt: Date.now(), startUpMs }) }
    await client.notify('session/update', {
      sessionId: 'only',
      update: { sessionUpdate: 'agent_message_chunk', content },
    })
    return new Promise(() => {})
  })
  .onNotification('session/cancel', () => process.exit())
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)))
