import type { Connection } from '../client/connection.ts'
import type { Input, OperationName, Output } from '../client/types.ts'

export type Toolset = Output<'tools'>

/** Whom an MCP server speaks for. */
export interface ToolProvider {
  toolset(): Promise<Toolset>
  /** Rejects with an error that names the remedy. */
  connection(): Promise<Connection>
  /** Set by the server, and called when `offer` would now give other tools. */
  onToolsChanged?: () => void
}

/** The typed client does not say when its station has gone, so this layer holds the connection itself. */
export const callStation = <Name extends OperationName>(
  connection: Connection,
  name: Name,
  input: Input<Name>,
) => connection.call<Output<Name>>(name, input)

export const emptyToolset: Toolset = { instructions: '', tools: [] }
