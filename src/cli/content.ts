import { isUtf8 } from 'node:buffer'
import { decoded, harmlessStream } from '../output/terminal/harmless.ts'
import type { Invocation } from './invocation.ts'

export const contentDetails =
  'A pipe or a file gets the exact bytes, and a terminal gets control codes spelt out. With --json the content is ' +
  'in "text", or in "base64" if it is not UTF-8.'

/** Prints a report or a patch. Resolves with whether it held anything. */
export async function showContent(
  cli: Invocation,
  chunks: AsyncIterable<Uint8Array>,
  { follow }: { follow?: boolean | undefined } = {},
): Promise<boolean> {
  if (cli.json && !follow) {
    const all = []
    for await (const chunk of chunks) all.push(chunk)
    const whole = Buffer.concat(all)
    const content = isUtf8(whole) ? { text: whole.toString() } : { base64: whole.toString('base64') }
    await cli.out.json({ bytes: whole.length, ...content })
    return whole.length > 0
  }
  const isExact = !cli.json && !cli.out.isTerminal
  let hasContent = false
  for await (const piece of isExact ? chunks : (cli.json ? decoded : harmlessStream)(chunks)) {
    if (piece.length === 0) continue
    hasContent = true
    await (cli.json ? cli.out.json({ text: piece }) : cli.out.write(piece))
  }
  // Printing no lines ends an unfinished last line, so that the shell's prompt starts on a new one.
  if (!isExact) await cli.out.print([])
  return hasContent
}
