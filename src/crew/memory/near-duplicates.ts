import { limits } from '../../base/limits.ts'
import { termsOf } from './search/terms.ts'

// Only articles are dropped, unlike in a search: "on", "to" or the A of "plan A" can be the point of a fact.
const wordsOf = (text: string) => termsOf(text.replace(/^(?:An?|The) |\b(?:an?|the) /g, ''))

const negations = (text: string) => text.match(/\b(?:not|no|never|without|cannot)\b|n['’]t\b/gi)?.length ?? 0

/**
 * Whether a fact can stand for an earlier one: it has all of that one's words, in order, and few more.
 * If the earlier has a word of its own, such as another port number, they may be two facts.
 */
export function restates(later: string, earlier: string): boolean {
  const [before, after] = [wordsOf(earlier), wordsOf(later)]
  const found = after.reduce((count, word) => count + Number(word === before[count]), 0)
  const isClose = found > 0 && found === before.length && found >= limits.duplicateSimilarity * after.length
  return isClose && negations(earlier) === negations(later)
}
