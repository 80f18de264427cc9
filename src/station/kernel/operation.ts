import type { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import type { Crew } from '../../crew/kernel/crew.ts'
import type { Actor } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { isPersonOrLead } from '../../crew/personas/leads.ts'
import type { Core } from './core.ts'
import { parseInput } from './inputs.ts'

/** A report that a connection is writing. It is closed as cut short if the connection ends first. */
export interface OpenReport {
  readonly bytes: number
  write(chunk: Uint8Array): void
  close(options: { cutShort: boolean }): Promise<void>
}

export interface Caller {
  /** Who is calling. This comes from the token, never from the call's input. */
  actor: Actor
  /** The caller's working directory. */
  cwd: string | undefined
  /** Aborted once nobody is waiting for the answer. */
  signal: AbortSignal
  /** The reports that this connection is writing. */
  reports: Map<string, OpenReport>
  /** Makes every later call on this connection use another token. */
  become(token: string): void
}

/** A stream's pages. Each `yield` evaluates to the number of that page's items that the caller took. */
export type Pages<Item> = AsyncGenerator<Item[] | Uint8Array, void, number>

interface Declared<Input extends z.ZodType, Internal extends boolean = boolean> {
  /** Who may call it. `persona` includes guests, and `lead` means the operator or a lead. */
  who: 'operator' | 'lead' | 'persona' | 'anyone'
  /**
   * Only crewmesh's own commands and tools call it. It is left out of the library's types, and may change
   * freely.
   */
  internal?: Internal
  input: Input
}

export interface Call<Deps, Input extends z.ZodType, Output, Internal extends boolean>
  extends Declared<Input, Internal> {
  run: (core: Deps, input: z.output<Input>, caller: Caller) => Output | Promise<Output>
}

export interface Stream<Deps, Input extends z.ZodType, Page> extends Declared<Input, false> {
  pages: (core: Deps, input: z.output<Input>, caller: Caller) => AsyncGenerator<Page, void, number>
}

/** Any operation whose handler needs no more than `Deps`. */
export type AnyOperation<Deps> = Declared<z.ZodType> &
  (
    | { run: (core: Deps, input: never, caller: Caller) => unknown }
    | { pages: (core: Deps, input: never, caller: Caller) => Pages<unknown> }
  )

/** Declares an operation with one answer. Its handler gets `Core`, or the wider type that it annotates. */
export const call = <Input extends z.ZodType, Output, Deps = Core, Internal extends boolean = false>(
  operation: Call<Deps, Input, Output, Internal>,
) => operation

/** Declares an operation whose answer comes in pages of items or of bytes. */
export const stream = <Input extends z.ZodType, Page extends unknown[] | Uint8Array, Deps = Core>(
  operation: Stream<Deps, Input, Page>,
) => operation

/**
 * Checks that the actor may call an operation, and returns the parsed input. Every call passes through here.
 */
export function authorise<Input extends z.ZodType>(
  crew: Crew,
  name: string,
  { who, input }: Declared<Input>,
  actor: Actor,
  params: unknown,
): z.output<Input> {
  if (who === 'operator' && actor.name !== operator)
    throw new CrewError('forbidden', `Only the operator may do this (${name}); you are ${actor.name}.`)
  if (who === 'lead' && !isPersonOrLead(crew, actor))
    throw new CrewError(
      'forbidden',
      `Only a person or a lead may start a task or a plan, or moderate a thread; you are ${actor.name}.`,
    )
  if (who === 'persona' && actor.name === operator)
    throw new CrewError('forbidden', `Only a persona may do this (${name}); you are the operator.`)
  return parseInput(input, params)
}
