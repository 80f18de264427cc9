// Code, quotations, mail addresses and scoped packages are full of at signs that call on nobody.
const notProse = /```[\s\S]*?(?:```|(?![\s\S]))|`[^`\n]*`|^ {0,3}>.*/gm
const mention = /(?<![\p{L}\p{N}@/_.-])@([\w.-]+(?:@[\w.-]+)?)(?![\w.@-]*\/\w)/gu

/** The addresses that a post calls on, such as `forge` or `operator@laptop`. */
export const mentionsIn = (text: string): string[] => [
  ...new Set(
    [...text.replace(notProse, ' ').matchAll(mention)].map(([, address = '']) =>
      address.toLowerCase().replace(/(?<![._-])[._-]+$/, ''),
    ),
  ),
]
