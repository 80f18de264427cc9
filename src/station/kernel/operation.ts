import type { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import type { Actor } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import type { ReportWriter } from '../reports/writer.ts'
import type { Station } from '../server/start-services.ts'
import { parseInput } from './inputs.ts'

export interface Caller {
  /** From the token, never from anything that the caller says. */
  actor: Actor
  /** The folder that the caller stands in. */
  cwd: string | undefined
  /** Aborted once nobody is waiting for the answer. */
  signal: AbortSignal
  /** The reports that this connection is writing. */
  reports: Map<string, ReportWriter>
  /** Makes every later call on this connection use another token. */
  become(token: string): void
}

/** Each `yield` gives back how many of that page's items the caller took. */
export type Pages<Item> = AsyncGenerator<Item[] | Uint8Array, void, number>

interface Declared<Input extends z.ZodType> {
  who: 'operator' | 'persona' | 'anyone'
  input: Input
}

export interface Call<Input extends z.ZodType, Output> extends Declared<Input> {
  run(core: Station, input: z.output<Input>, caller: Caller): Output | Promise<Output>
}

export interface Stream<Input extends z.ZodType, Page> extends Declared<Input> {
  pages(core: Station, input: z.output<Input>, caller: Caller): AsyncGenerator<Page, void, number>
}

export type AnyOperation = Call<z.ZodType, unknown> | Stream<z.ZodType, unknown[] | Uint8Array>

/** An operation with one answer. */
export const call = <Input extends z.ZodType, Output>(operation: Call<Input, Output>) => operation

/** An operation whose answer comes in pages of items or of bytes. */
export const stream = <Input extends z.ZodType, Page extends unknown[] | Uint8Array>(
  operation: Stream<Input, Page>,
) => operation

/** The one way in to an operation: checks who is calling, and gives back its parsed input. */
export function authorise<Input extends z.ZodType>(
  name: string,
  { who, input }: Declared<Input>,
  actor: Actor,
  params: unknown,
): z.output<Input> {
  if (who === 'operator' && actor.name !== operator)
    throw new CrewError('forbidden', `Only the operator may do this (${name}); you are ${actor.name}.`)
  if (who === 'persona' && actor.name === operator)
    throw new CrewError('forbidden', `Only a persona may do this (${name}); you are the operator.`)
  return parseInput(input, params)
}
