/** Everything that a model or a renderer might take for the start of a new line. */
const lineBreak = /\r\n|[\n\v\f\r\x85\u2028\u2029]/g

/** Puts somebody else's words behind a margin. There is no closing mark to imitate, so no text can get out. */
export const quote = (text: string): string => `> ${text.replace(lineBreak, '\n> ')}`

/** For a short label of somebody else's, such as a path, inside one of the station's own lines. */
export const inline = (text: string): string => JSON.stringify(text).replace(lineBreak, ' ')

export const paragraphs = (...texts: (string | false | undefined)[]): string =>
  texts.filter(Boolean).join('\n\n')

/** Nothing at all if there is nothing to put under the heading. */
export function section(heading: string, ...texts: (string | false | undefined)[]): string {
  const body = paragraphs(...texts)
  return body && `${heading}\n${body}`
}

export const short = (id: string): string => id.slice(0, 8)

/** Joins the texts that are present, one to a line. */
export const lines = (...texts: (string | false | null | undefined)[]) => texts.filter(Boolean).join('\n')
