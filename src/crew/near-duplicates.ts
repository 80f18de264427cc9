import { limits } from '../base/limits.ts'
import { searchTerms } from './search-terms.ts'

const negations = (text: string) => text.match(/\b(?:not|no|never|without|cannot)\b|n['’]t\b/gi)?.length ?? 0

/**
 * The text that can stand for both, if they are nearly the same and one has every word of the other.
 * Two that each have a word of their own, such as two port numbers, may be two facts.
 */
export function mergedText(earlier: string, later: string): string | undefined {
  const [before, after] = [new Set(searchTerms(earlier)), new Set(searchTerms(later))]
  const common = [...before].filter((term) => after.has(term)).length
  const isClose = common > 0 && common >= limits.duplicateSimilarity * Math.max(before.size, after.size)
  if (!isClose || negations(earlier) !== negations(later)) return undefined
  if (common === before.size) return later
  return common === after.size ? earlier : undefined
}
