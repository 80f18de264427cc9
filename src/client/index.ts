// The library's public face. The CLI and the MCP server import the modules themselves, which have every operation.
import { connect as connectFully, type Client as FullClient } from './connect.ts'
import type { ConnectOptions } from './connection.ts'
import type * as all from './types.ts'

export { CrewError } from '../base/errors.ts'
export { init, join, rekey, restart, start, stop } from './lifecycle.ts'
export type { ReportToSend } from './send-report.ts'
export type { ConnectOptions }

export type OperationName = all.PublicOperationName
export type Input<Name extends OperationName> = all.Input<Name>
/** What a call resolves with, or what a stream yields. */
export type Output<Name extends OperationName> = all.Output<Name>

export interface Client extends Omit<FullClient, Exclude<all.OperationName, OperationName>> {}

/** Connects to a running station. */
export const connect: (options?: ConnectOptions) => Promise<Client> = connectFully
