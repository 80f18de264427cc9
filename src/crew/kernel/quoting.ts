/** Everything that a model or a renderer might take for the start of a new line. */
const lineBreak = /\r\n|[\n\v\f\r\x85\u2028\u2029]/g

/** Prefixes each line of untrusted text with `>`. There is no closing mark for the text to forge. */
export const quote = (text: string): string => `> ${text.replace(lineBreak, '\n> ')}`

/** Quotes a short untrusted string, such as a path, for use inside a line that the station writes. */
export const inline = (text: string): string => JSON.stringify(text).replace(lineBreak, ' ')

export const paragraphs = (...texts: (string | false | undefined)[]): string =>
  texts.filter(Boolean).join('\n\n')

/** A heading with its paragraphs, or an empty string if there are no paragraphs. */
export function section(heading: string, ...texts: (string | false | undefined)[]): string {
  const body = paragraphs(...texts)
  return body && `${heading}\n${body}`
}

export const short = (id: string): string => id.slice(0, 8)

/** Joins the texts that are present, one to a line. */
export const lines = (...texts: (string | false | null | undefined)[]) => texts.filter(Boolean).join('\n')
