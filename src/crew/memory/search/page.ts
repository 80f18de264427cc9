import { sortable } from '../../../log/store.ts'
import type { MemoryVersion } from '../view.ts'
import { revisePostings } from './postings.ts'
import { searchTerms } from './terms.ts'

/**
 * What a search filters and weighs by. Many memories have the same traits, so a page stores each set once.
 */
export interface Traits {
  station: string
  assignment: string
  priority: number
  pinned: boolean
  project: string | undefined
}

/**
 * A part of a search index, with a slot for each live version. It is stored as columns, which load far faster
 * than objects.
 */
export interface IndexPage {
  postings: string
  /** The number of distinct terms in each slot. */
  lengths: number[]
  times: number[]
  /** Indexes into `traits`. */
  traitsAt: number[]
  traits: Traits[]
  /**
   * One fixed-width stamp for each slot, concatenated. A stamp is the record's clock, its index in the
   * segment and its id, so stamps sort by age.
   */
  stamps: string
  /** Maps the id of each edited version to its origin, the id of the memory's first version. */
  origins: Record<string, string>
}

export const emptyPage: IndexPage = {
  postings: '',
  lengths: [],
  times: [],
  traitsAt: [],
  traits: [],
  stamps: '',
  origins: {},
}

const idWidth = 40
const stampOf = (clock: number, index: number, record: string) =>
  sortable(clock) + index.toString(16).padStart(3, '0') + record
const stampWidth = stampOf(0, 0, '').length + idWidth

export const stampAt = ({ stamps }: IndexPage, slot: number): string =>
  stamps.slice(slot * stampWidth, (slot + 1) * stampWidth)

export const recordIn = (stamp: string): string => stamp.slice(-idWidth)

/**
 * A copy of the page in which each changed memory, keyed by origin, has these versions in place of its old
 * ones.
 */
export function revisePage(page: IndexPage, changes: Map<string, MemoryVersion[]>): IndexPage {
  const isKept = page.lengths.map((_, slot) => {
    const record = recordIn(stampAt(page, slot))
    return !changes.has(page.origins[record] ?? record)
  })
  const kept = <T>(column: T[]) => column.filter((_, slot) => isKept[slot])
  const added = [...changes.values()].flat()
  const terms = added.map(({ entry }) => searchTerms(entry.text))

  const traits = [...page.traits]
  const known = new Map(traits.map((one, index) => [JSON.stringify(one), index]))
  const traitsAt = added.map(({ entry: { station, record }, facts: { priority, pinned, project } }) => {
    const own = { station, assignment: record.assignment, priority, pinned, project: project?.id }
    const key = JSON.stringify(own)
    const index = known.get(key) ?? traits.push(own) - 1
    known.set(key, index)
    return index
  })
  return {
    postings: revisePostings(page.postings, isKept, terms),
    lengths: [...kept(page.lengths), ...terms.map((own) => new Set(own).size)],
    times: [...kept(page.times), ...added.map(({ entry }) => entry.segment.time)],
    traitsAt: [...kept(page.traitsAt), ...traitsAt],
    traits,
    stamps: [
      ...kept(isKept.map((_, slot) => stampAt(page, slot))),
      ...added.map(({ entry }) => stampOf(entry.segment.clock, entry.index, entry.id)),
    ].join(''),
    origins: Object.fromEntries([
      ...Object.entries(page.origins).filter(([, origin]) => !changes.has(origin)),
      ...added.flatMap(({ entry, facts }) => (facts.origin ? [[entry.id, facts.origin]] : [])),
    ]),
  }
}
