import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { expect, onTestFinished } from 'vitest'
import { bin } from '../support/cli.ts'
import type { TestStation } from '../support/stations.ts'

/** A real MCP client on the real executable, closed when the test ends. */
export async function openGuest(home: string, args: string[] = [], { cwd = '/', env = {} } = {}) {
  const client = new Client({ name: 'test', version: '1' })
  const launch = { command: process.execPath, args: [bin, '--home', home, 'mcp', ...args], cwd, env }
  await client.connect(new StdioClientTransport(launch))
  onTestFinished(() => client.close())
  return {
    client,
    toolNames: async () => (await client.listTools()).tools.map(({ name }) => name),
    /** A refusal comes back as "Error: ...". */
    async call(name: string, input = {}, more = {}): Promise<string> {
      const { content, isError } = await client.callTool({ name, arguments: input, ...more })
      return (isError ? 'Error: ' : '') + content.map(({ text }) => text).join('\n')
    },
  }
}

export const namesOn = async ({ client }: TestStation) => (await client.list()).map(({ name }) => name).sort()

export const listed = (station: TestStation, ...names: string[]) =>
  expect.poll(() => namesOn(station)).toEqual(names)
