// An inverted index, stored as one string that is searched in place, so that loading it needs no parsing.
// The string holds `;term:list` for each term, in sorted order. A list has three characters for each text
// that contains the term: two for the text's slot, and one for the count.

const zero = ']'.charCodeAt(0)
const base = 32
const width = 3
const mostRepeats = 1000

const posting = (slot: number, count: number) =>
  String.fromCharCode(
    zero + Math.floor(slot / base),
    zero + (slot % base),
    zero + Math.min(count, mostRepeats),
  )

export const textsIn = (list: string): number => list.length / width

export function forEachText(list: string, visit: (slot: number, count: number) => void): void {
  for (let at = 0; at < list.length; at += width)
    visit(
      (list.charCodeAt(at) - zero) * base + list.charCodeAt(at + 1) - zero,
      list.charCodeAt(at + 2) - zero,
    )
}

/** The terms that start like this, each with its list. */
export function* termsStarting(postings: string, start: string): Generator<[term: string, list: string]> {
  const termAt = (at: number) => postings.slice(at + 1, postings.indexOf(':', at))
  const rowFrom = (at: number) => {
    const next = postings.indexOf(';', at)
    return next < 0 ? postings.length : next
  }
  let low = 0
  for (let high = postings.length; low < high; ) {
    const middle = (low + high) >> 1
    const row = rowFrom(middle)
    if (row < high && termAt(row) < start) low = row + 1
    else high = middle
  }
  for (let row = rowFrom(low); postings.startsWith(`;${start}`, row); row = rowFrom(row + 1)) {
    const term = termAt(row)
    yield [term, postings.slice(row + term.length + 2, rowFrom(row + 1))]
  }
}

/** Drops the texts that are not kept, closes the gaps in the slots, and adds texts at the end. */
export function revisePostings(postings: string, isKept: boolean[], added: string[][]): string {
  let slots = 0
  const moved = isKept.map((kept) => (kept ? slots++ : undefined))
  const renumbered = (list: string) => {
    let kept = ''
    forEachText(list, (slot, count) => {
      if (moved[slot] !== undefined) kept += posting(moved[slot], count)
    })
    return kept
  }
  const lists = new Map<string, string>()
  for (const row of postings.split(';').slice(1)) {
    const colon = row.indexOf(':')
    const list = slots < isKept.length ? renumbered(row.slice(colon + 1)) : row.slice(colon + 1)
    if (list) lists.set(row.slice(0, colon), list)
  }
  for (const [index, terms] of added.entries()) {
    const counts = new Map<string, number>()
    for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1)
    for (const [term, count] of counts)
      lists.set(term, (lists.get(term) ?? '') + posting(slots + index, count))
  }
  return [...lists.keys()]
    .sort()
    .map((term) => `;${term}:${lists.get(term)}`)
    .join('')
}
