// An at sign in code, a quotation, an email address or a scoped package name is not a mention.
const notProse = /```[\s\S]*?(?:```|(?![\s\S]))|`[^`\n]*`|^ {0,3}>.*/gm
const mention = /(?<![\p{L}\p{N}@/_.-])@([\w.-]+(?:@[\w.-]+)?)(?![\w.@-]*\/\w)/gu

/** The addresses that a post mentions, such as `forge` or `operator@laptop`. */
export const mentionsIn = (text: string): string[] => [
  ...new Set(
    [...text.replace(notProse, ' ').matchAll(mention)].map(([, address = '']) =>
      address.toLowerCase().replace(/(?<![._-])[._-]+$/, ''),
    ),
  ),
]
