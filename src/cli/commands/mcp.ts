import type { Commands } from '../command.ts'

export const mcpCommands: Commands = {
  mcp: {
    summary: "Serve the crew's tools to an MCP client, on stdio",
    examples: ['mcp --as atlas'],
    define: (command, cli) =>
      command.option('--as <name>', 'the name that this window goes by', 'lead').action(async (options) => {
        const [crew, { serveMcp }] = await Promise.all([cli.connect(), import('../../mcp/server.ts')])
        if (process.env.CREWMESH_TOKEN === undefined) await crew.guestJoin({ name: options.as })
        await serveMcp(crew)
      }),
  },
}
