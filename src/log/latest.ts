import type { Archive } from './archive.ts'
import { type Entry, inLogOrder } from './entry.ts'
import { Segment } from './segment.ts'

/**
 * The last `count` records that pass a test, oldest first. Each branch is in clock order, so the search needs
 * no index.
 */
export async function latestEntries(
  archive: Archive,
  count: number,
  wanted: (entry: Entry) => boolean,
): Promise<Entry[]> {
  let best: Entry[] = []
  const isTooOld = (clock: number) => best.length >= count && clock < (best[0]?.segment.clock ?? 0)

  for (const { id, first, last, clock } of archive.forest.branches.toSorted((a, b) => b.clock - a.clock)) {
    if (isTooOld(clock)) break
    const found: Entry[] = []
    branch: for await (const page of archive.read({ branch: id, first, last }, { reverse: true })) {
      for (const bytes of page) {
        const segment = Segment.parse(bytes)
        if (found.length >= count || isTooOld(segment.clock)) break branch
        found.push(...segment.entries.filter(wanted))
      }
    }
    best = best.concat(found).sort(inLogOrder).slice(-count)
  }
  return best
}
