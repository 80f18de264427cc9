import { type IndexPage, stampAt, type Traits } from './page.ts'
import { forEachText, termsStarting, textsIn } from './postings.ts'
import { searchTerms } from './terms.ts'

export interface Query {
  text?: string | undefined
  /** Leaves out what belongs to any other project. */
  projects?: string[] | undefined
  /** Leaves out what any other author wrote. */
  trusts?: ((station: string, assignment: string) => boolean) | undefined
  onlyPinned?: boolean
  limit: number
  nowMs: number
}

interface Match {
  pinned: boolean
  score: number
  stamp: string
}

const halfLifeMs = 90 * 24 * 60 * 60 * 1000
/** The constants of BM25+. */
const [saturation, lengthShare, leastCredit] = [1.2, 0.7, 0.5]
const shortestPrefix = 4

const importance = (priority: number) => 0.5 + priority / 10

/** Priority and age scale a score only a little, so that they never outweigh a much better match. */
function weight(priority: number, ageMs: number): number {
  const freshness = Math.exp((-Math.LN2 * Math.max(0, ageMs)) / halfLifeMs)
  return importance(priority) * (0.75 + 0.25 * freshness)
}

/**
 * The weight of a match. A prefix match counts for less than an exact one, and less still for a longer word.
 */
const closeness = (asked: string, found: string) =>
  asked === found ? 1 : (0.375 * found.length) / (found.length + 0.3 * (found.length - asked.length))

/** The lists of every term that a query's term matches, in an order that does not depend on the pages. */
function listsFor<Sheet extends { page: IndexPage }>(sheets: Sheet[], asked: string) {
  const found = new Map<string, { sheet: Sheet; list: string }[]>()
  for (const sheet of sheets) {
    for (const [term, list] of termsStarting(sheet.page.postings, asked)) {
      if (term !== asked && asked.length < shortestPrefix) break
      if (!found.get(term)?.push({ sheet, list })) found.set(term, [{ sheet, list }])
    }
  }
  return [...found].sort(([a], [b]) => (a < b ? -1 : 1))
}

/** For each slot of each page, its BM25+ score times the number of the query's terms that it matches. */
function relevance(pages: IndexPage[], text: string): Float64Array[] {
  let [texts, totalLength] = [0, 0]
  const sheets = pages.map((page) => {
    const slots = page.lengths.length
    texts += slots
    for (const length of page.lengths) totalLength += length
    return { page, scores: new Float64Array(slots), hits: new Int32Array(slots), last: new Int32Array(slots) }
  })
  const perTerm = (saturation * lengthShare * texts) / totalLength
  const repeats = new Map<string, number>()
  for (const term of searchTerms(text)) repeats.set(term, (repeats.get(term) ?? 0) + 1)

  let termNumber = 0
  for (const [asked, times] of repeats) {
    termNumber++
    for (const [term, lists] of listsFor(sheets, asked)) {
      const holders = lists.reduce((sum, { list }) => sum + textsIn(list), 0)
      const worth = times * closeness(asked, term) * Math.log(1 + (texts - holders + 0.5) / (holders + 0.5))
      for (const { sheet, list } of lists) {
        const { page, scores, hits, last } = sheet
        forEachText(list, (slot, count) => {
          const damping = saturation * (1 - lengthShare) + perTerm * (page.lengths[slot] ?? 0)
          scores[slot] =
            (scores[slot] ?? 0) + worth * (leastCredit + (count * (saturation + 1)) / (count + damping))
          if (last[slot] !== termNumber) hits[slot] = (hits[slot] ?? 0) + 1
          last[slot] = termNumber
        })
      }
    }
  }
  for (const { scores, hits } of sheets)
    for (let slot = 0; slot < scores.length; slot++) scores[slot] = (scores[slot] ?? 0) * (hits[slot] ?? 0)
  return sheets.map(({ scores }) => scores)
}

const bestFirst = (a: Match, b: Match) =>
  Number(b.pinned) - Number(a.pinned) || b.score - a.score || (a.stamp < b.stamp ? 1 : -1)

/** Ranks pinned matches first, then by relevance, priority and age. Without text, all match equally. */
export function rank(
  pages: IndexPage[],
  { text, projects, trusts, onlyPinned, limit, nowMs }: Query,
): Match[] {
  const scores = text?.trim() ? relevance(pages, text) : undefined
  const applies = ({ project, pinned, station, assignment }: Traits) =>
    (!projects || !project || projects.includes(project)) &&
    (pinned || !onlyPinned) &&
    (!trusts || trusts(station, assignment))

  let best: Match[] = []
  let worst: Match | undefined
  // The newest memories go first. They weigh most, so the cut-off rises early and most others are skipped.
  for (const [number, page] of [...pages.entries()].reverse()) {
    const appliesByTraits: boolean[] = []
    for (let slot = page.lengths.length - 1; slot >= 0; slot--) {
      const match = scores ? scores[number]?.[slot] : 1
      const at = page.traitsAt[slot] ?? 0
      const traits = page.traits[at]
      if (!match || !traits) continue
      const { pinned, priority } = traits
      // Age can only lower a score, so most matches are ruled out before their age is computed.
      if (worst && pinned === worst.pinned && match * importance(priority) < worst.score) continue
      const score = match * weight(priority, nowMs - (page.times[slot] ?? 0))
      if (worst && (pinned === worst.pinned ? score < worst.score : worst.pinned)) continue
      appliesByTraits[at] ??= applies(traits)
      if (appliesByTraits[at] && best.push({ pinned, score, stamp: stampAt(page, slot) }) >= 2 * limit) {
        best = best.sort(bestFirst).slice(0, limit)
        worst = best.at(-1)
      }
    }
  }
  return best.sort(bestFirst).slice(0, limit)
}
