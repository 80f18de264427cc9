import type { Connection } from '../client/connection.ts'
import type { Input, OperationName, Output } from '../client/types.ts'

export type Toolset = Output<'tools'>

/** Supplies an MCP server with its tools and its connection, as either a persona or a guest. */
export interface ToolProvider {
  toolset(): Promise<Toolset>
  /** Resolves with the connection to the station, or rejects with an error that says what to do. */
  connection(): Promise<Connection>
  /** The server sets this, and the provider calls it when the tools in `toolset()` have changed. */
  onToolsChanged?: () => void
}

/**
 * Makes a typed call. This layer uses `Connection` because `Client` does not say when its station has gone.
 */
export const callStation = <Name extends OperationName>(
  connection: Connection,
  name: Name,
  input: Input<Name>,
) => connection.call<Output<Name>>(name, input)

export const emptyToolset: Toolset = { instructions: '', tools: [] }
