import type { z } from 'zod'
import type { Operations } from '../station/server/operations.ts'

export type OperationName = keyof Operations
/** The operations that docs/library.md lists, and that programs may rely on. */
export type PublicOperationName = {
  [Name in OperationName]: Operations[Name] extends { internal?: false } ? Name : never
}[OperationName]

export type StreamName = {
  [Name in OperationName]: Operations[Name] extends { pages: unknown } ? Name : never
}[OperationName]

export type Input<Name extends OperationName> = z.input<Operations[Name]['input']>

/** What a call resolves with, or what a stream yields. */
export type Output<Name extends OperationName> = Operations[Name] extends {
  pages(...args: never[]): AsyncGenerator<infer Page, void, number>
}
  ? Page extends (infer Item)[]
    ? Item
    : Buffer
  : Operations[Name] extends { run(...args: never[]): infer Result }
    ? Awaited<Result>
    : never

type Arguments<Name extends OperationName> =
  Record<string, never> extends Input<Name> ? [input?: Input<Name>] : [input: Input<Name>]

/** A method for every operation in the station's table. */
export type Methods = {
  [Name in OperationName]: (
    ...args: Arguments<Name>
  ) => Name extends StreamName ? AsyncGenerator<Output<Name>, void, void> : Promise<Output<Name>>
}
