import { finished } from 'node:stream/promises'
import { type JSONRPCNotification, type MessageExtraInfo, Server } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { release } from '../base/release.ts'
import { ToolCallRunner } from './tool-calls.ts'
import type { ToolProvider } from './tool-provider.ts'

// Every tool stays within the crew and destroys nothing, which is what lets Codex call them without asking.
const annotations = { destructiveHint: false, openWorldHint: false }

/** Reports every cancellation. The SDK passes one on only while its request is still unanswered. */
class CancellationAwareServer extends Server {
  onCancelled?: (id: string | number) => void

  protected override _onnotification(notification: JSONRPCNotification, extra?: MessageExtraInfo): void {
    const id = notification.method === 'notifications/cancelled' && notification.params?.requestId
    if (typeof id === 'string' || typeof id === 'number') this.onCancelled?.(id)
    super._onnotification(notification, extra)
  }
}

/**
 * Serves the crew's tools on stdio until the client hangs up. The station defines the tools and runs them.
 */
export async function serveTools(
  provider: ToolProvider,
  onAnswered?: (meta: Record<string, unknown>) => void,
): Promise<void> {
  const calls = new ToolCallRunner(provider)
  const handle = serveStdio(async () => {
    const { instructions } = await provider.toolset()
    const server = new CancellationAwareServer(
      { name: 'crewmesh', version: release },
      { capabilities: { tools: { listChanged: true } }, instructions },
    )
    server.onCancelled = (id) => calls.noteCancelled(id)
    provider.onToolsChanged = () => void server.sendToolListChanged().catch(() => {})
    server.setRequestHandler('tools/list', async () => ({
      tools: (await provider.toolset()).tools.map((tool) => ({ ...tool, annotations })),
    }))
    server.setRequestHandler('tools/call', ({ params }, { mcpReq: { id, signal, _meta = {} } }) =>
      calls.answer(id, params.name, params.arguments, signal).finally(() => onAnswered?.(_meta)),
    )
    return server
  })
  await finished(process.stdin, { writable: false }).catch(() => {})
  await handle.close()
}
