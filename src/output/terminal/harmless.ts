// Matches control codes other than tab, line and paragraph separators, and codes that reorder text. They are
// listed by number, because \p{Cc} and \p{Bidi_Control} would have every command load Unicode's tables.
// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const unsafe = /[\0-\x08\n-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g

const hex = (character: string, digits: number) => character.charCodeAt(0).toString(16).padStart(digits, '0')
const named: Record<string, string> = { '\n': '\\n', '\r': '\\r' }

/** Escapes control codes, so that the text stays on one line and cannot command a terminal. */
export const harmless = (text: string): string =>
  text.replace(
    unsafe,
    (found) => named[found] ?? (found > '\xff' ? `\\u${hex(found, 4)}` : `\\x${hex(found, 2)}`),
  )

/**
 * Gives JSON that is safe on a terminal. JSON.stringify alone leaves C1 codes and bidi overrides unescaped.
 */
export const harmlessJson = (value: unknown): string =>
  JSON.stringify(value).replace(unsafe, (found) => `\\u${hex(found, 4)}`)

/** Decodes UTF-8 without breaking a character that is split between chunks. */
export async function* decoded(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true })
  for await (const chunk of chunks) yield decoder.decode(chunk, { stream: true })
  yield decoder.decode()
}

/** Decodes bytes and escapes all control codes but tabs and line breaks, however the chunks are split. */
export async function* harmlessStream(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let held = ''
  for await (const piece of decoded(chunks)) {
    const text = held + piece
    // A final \r is held back, because it may be the first half of a Windows line ending.
    held = text.endsWith('\r') ? '\r' : ''
    yield text
      .slice(0, text.length - held.length)
      .split(/\r?\n/)
      .map(harmless)
      .join('\n')
  }
  yield harmless(held)
}
