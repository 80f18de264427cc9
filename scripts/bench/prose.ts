import { createHash } from 'node:crypto'

const syllable = (byte: number) => `${'bcdfghklmnprstvz'[byte % 16]}${'aeiou'[(byte >> 4) % 5]}`
const vocabulary = Array.from({ length: 50_000 }, (_, rank) =>
  [
    ...createHash('sha256')
      .update(String(rank))
      .digest()
      .subarray(0, 2 + (rank % 3)),
  ]
    .map(syllable)
    .join(''),
)

/** Words as frequent as in a language: the commonest is in most sentences, and most are rare. */
export const prose = (words: number): string =>
  Array.from({ length: words }, () => vocabulary[Math.floor(vocabulary.length ** Math.random()) - 1]).join(
    ' ',
  )
