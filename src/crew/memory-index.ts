import MiniSearch from 'minisearch'
import type { Archive } from '../log/archive.ts'
import { kinds } from './kinds.ts'
import type { Version } from './memory.ts'
import { searchTerms } from './search-terms.ts'

/** What ranking needs. The text stays in the log. */
interface Card {
  record: string
  /** The id that people see: the first version's, unless concurrent edits have left more than one. */
  id: string
  station: string
  assignment: string
  priority: number
  pinned: boolean
  project: string | undefined
  clock: number
  index: number
  time: number
}

export type Recalled = Version & { id: string; score: number }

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

const halfLifeMs = 90 * 24 * 60 * 60 * 1000

/** Priority and age each move a score by a small factor, so that they order equals but do not bury a better match. */
function weight({ priority, time }: Card, nowMs: number): number {
  const freshness = 0.5 ** (Math.max(0, nowMs - time) / halfLifeMs)
  return (0.5 + priority / 10) * (0.75 + 0.25 * freshness)
}

const newestFirst = (a: Card, b: Card) =>
  b.clock - a.clock || b.index - a.index || (a.record < b.record ? 1 : -1)

/** One persona's live memories, searchable. */
export class MemoryIndex {
  readonly #archive: Archive
  readonly #cards = new Map<string, Card>()
  readonly #byOrigin = new Map<string, string[]>()
  readonly #search = new MiniSearch<{ id: string; text: string }>({
    fields: ['text'],
    tokenize: searchTerms,
    processTerm: (term) => term,
    autoVacuum: false,
  })

  constructor(archive: Archive) {
    this.#archive = archive
  }

  set(origin: string, versions: Version[]): void {
    for (const record of this.#byOrigin.get(origin) ?? []) {
      const entry = this.#archive.entry(record)
      // Discarded terms skew the next search's scores, so that is only for text that has been erased.
      if (entry && !entry.lacksBody) this.#search.remove({ id: record, text: entry.text })
      else this.#search.discard(record)
      this.#cards.delete(record)
    }
    const readable = versions.filter(({ entry }) => !entry.lacksBody)
    const records = readable.map(({ entry, facts: { priority, pinned, project } }) => {
      const { id: record, station, segment, index } = entry
      const id = readable.length === 1 ? origin : record
      const { clock, time } = segment
      this.#cards.set(record, {
        record,
        id,
        station,
        assignment: entry.record.assignment,
        priority,
        pinned,
        project: project?.id,
        clock,
        index,
        time,
      })
      this.#search.add({ id: record, text: entry.text })
      return record
    })
    this.#byOrigin.set(origin, records)
  }

  /** Pinned matches first, then by relevance, priority and recency. Without text, everything matches equally. */
  recall({ text, projects, trusts, onlyPinned, limit, nowMs }: Query): Recalled[] {
    const matches = text?.trim()
      ? this.#search.search(text, { prefix: (term) => term.length >= 4 })
      : [...this.#cards.keys()].map((id) => ({ id, score: 1 }))
    const ranked = matches.flatMap(({ id, score }) => {
      const card = this.#cards.get(id)
      const applies = card && (!projects || !card.project || projects.includes(card.project))
      return applies && (card.pinned || !onlyPinned) && (!trusts || trusts(card.station, card.assignment))
        ? [{ card, score: score * weight(card, nowMs) }]
        : []
    })
    ranked.sort(
      (a, b) =>
        Number(b.card.pinned) - Number(a.card.pinned) || b.score - a.score || newestFirst(a.card, b.card),
    )
    return ranked.slice(0, limit).flatMap(({ card, score }) => {
      const entry = this.#archive.entry(card.record)
      const facts = kinds.memory.of(entry)
      return entry && facts ? [{ entry, facts, id: card.id, score }] : []
    })
  }
}
