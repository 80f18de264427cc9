import { once } from 'node:events'
import { Server } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { messageOf } from '../base/errors.ts'
import { release } from '../base/release.ts'
import type { Client } from '../client/connect.ts'

// Every tool stays within the crew and destroys nothing, which is what lets Codex call them without asking.
const annotations = { destructiveHint: false, openWorldHint: false }

/** Serves the crew's tools on stdio until the client hangs up. The station says what they are, and does the work. */
export async function serveMcp(crew: Client): Promise<void> {
  const handle = serveStdio(async () => {
    const { instructions, tools } = await crew.tools()
    const server = new Server(
      { name: 'crewmesh', version: release },
      { capabilities: { tools: {} }, instructions },
    )
    server.setRequestHandler('tools/list', () => ({ tools: tools.map((tool) => ({ ...tool, annotations })) }))
    server.setRequestHandler('tools/call', ({ params }) =>
      crew.toolCall({ name: params.name, arguments: params.arguments }).then(
        ({ text }) => ({ content: [{ type: 'text' as const, text }] }),
        (error) => ({ content: [{ type: 'text' as const, text: messageOf(error) }], isError: true }),
      ),
    )
    return server
  })
  await once(process.stdin, 'end')
  await handle.close()
}
