import { fstatSync } from 'node:fs'
import { CrewError } from '../base/errors.ts'
import { limits } from '../base/limits.ts'
import { usageError } from './failure.ts'
import type { Invocation } from './invocation.ts'

export async function openStdin(cli: Invocation): Promise<AsyncIterable<Buffer>> {
  if (fstatSync(0).isDirectory()) throw usageError('Stdin is a folder. Give it a file or a pipe.')
  if (process.stdin.isTTY) await cli.note('Reading from the terminal; end with Ctrl-D.')
  return process.stdin
}

/** The text as it was typed, or all of stdin if it is `-`. */
export async function textOrStdin<Typed extends string | undefined>(
  cli: Invocation,
  typed: Typed,
): Promise<Typed | string> {
  if (typed !== '-') return typed
  return readText(await openStdin(cli), limits.textBytes, {
    tooLarge: `The text is over ${limits.textBytes} bytes. Send it with \`crewmesh report send\`.`,
    notText: 'Stdin is not UTF-8 text. Send other bytes with `crewmesh report send`.',
  })
}

export async function readText(
  source: AsyncIterable<Buffer>,
  limitBytes: number,
  messages: { tooLarge: string; notText: string },
): Promise<string> {
  const chunks = []
  let bytes = 0
  for await (const chunk of source) {
    chunks.push(chunk)
    bytes += chunk.length
    if (bytes > limitBytes) throw new CrewError('too-large', messages.tooLarge)
  }
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(Buffer.concat(chunks))
  } catch {
    throw new CrewError('not-text', messages.notText)
  }
}
