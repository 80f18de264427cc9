import { stemmer } from 'stemmer'

const unspaced =
  '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}ー'
const wordPattern = new RegExp(`([${unspaced}]+)|(?:(?![${unspaced}])[\\p{L}\\p{N}\\p{M}_])+`, 'gu')
const identifierBoundaries = /_+|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u
const latinAccents = /(?<=\p{sc=Latin})\p{M}+/gu

// Words that would make every memory match every briefing.
const filler = new Set(
  `a an and are as at be but by do does for from has have how i if in is it its me my of on or our please so that the
  their then there these this to was we were what when where which who why will with you your`.split(/\s+/),
)

/**
 * The terms by which text is indexed and searched: word stems, the parts of identifiers, and letter pairs for
 * scripts that do not space their words.
 */
export const searchTerms = (text: string): string[] => termsOf(text, filler)

export function termsOf(text: string, ignored = new Set<string>()): string[] {
  const plain = text.normalize('NFKD').replace(latinAccents, '').normalize('NFC')
  const terms: string[] = []
  for (const [word, isUnspaced] of plain.matchAll(wordPattern)) {
    if (isUnspaced) {
      const letters = [...word]
      for (const [index, letter] of letters.entries())
        terms.push(letter, letter + (letters[index + 1] ?? ' '))
      continue
    }
    const parts = word.split(identifierBoundaries).filter(Boolean)
    for (const part of parts.length > 1 ? [parts.join(''), ...parts] : parts) {
      const term = part.toLowerCase()
      if (!ignored.has(term)) terms.push(stemmer(term))
    }
  }
  return terms
}
