// Control codes other than tab, line and paragraph separators, and whatever reorders the text around it.
// By number, because \p{Cc} and \p{Bidi_Control} would have every command load Unicode's tables.
// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const unsafe = /[\0-\x08\n-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g

const hex = (character: string, digits: number) => character.charCodeAt(0).toString(16).padStart(digits, '0')
const named: Record<string, string> = { '\n': '\\n', '\r': '\\r' }

/** Text that stays on one line and cannot command a terminal: what could is spelt out. */
export const harmless = (text: string): string =>
  text.replace(
    unsafe,
    (found) => named[found] ?? (found > '\xff' ? `\\u${hex(found, 4)}` : `\\x${hex(found, 2)}`),
  )

/** JSON.stringify leaves C1 codes and overrides as they are, and JSON is often printed on a terminal. */
export const harmlessJson = (value: unknown): string =>
  JSON.stringify(value).replace(unsafe, (found) => `\\u${hex(found, 4)}`)

/** Decodes UTF-8 without breaking a character that is split between chunks. */
export async function* decoded(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true })
  for await (const chunk of chunks) yield decoder.decode(chunk, { stream: true })
  yield decoder.decode()
}

/** Bytes as harmless lines, however they are split into chunks. */
export async function* harmlessStream(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let held = ''
  for await (const piece of decoded(chunks)) {
    const text = held + piece
    // It may be half of a Windows line ending.
    held = text.endsWith('\r') ? '\r' : ''
    yield text
      .slice(0, text.length - held.length)
      .split(/\r?\n/)
      .map(harmless)
      .join('\n')
  }
  yield harmless(held)
}
