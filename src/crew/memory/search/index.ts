import { limits } from '../../../base/limits.ts'
import type { Entry } from '../../../log/entry.ts'
import { kinds } from '../../kernel/kinds.ts'
import type { RecordIndex } from '../../kernel/record-index.ts'
import type { MemoryVersion } from '../view.ts'
import { emptyPage, type IndexPage, recordIn, revisePage, stampAt } from './page.ts'
import { type Query, rank } from './ranking.ts'

export type Recalled = MemoryVersion & {
  /** The id that people see: the first version's, unless concurrent edits have left more than one. */
  id: string
  score: number
}

interface Contents {
  pages: number
  /** How many memories, and how many bytes of text, have been put on the last page. */
  memories: number
  bytes: number
  /** The origins of memories that have changed since their page was written. */
  stale: string[]
}

/**
 * The search index of one persona's live memories. Its pages are the only view rows that hold words from
 * records. The words are in values, never in keys, and each memory stays on one page, so rewriting that page
 * erases them.
 */
export class MemoryIndex {
  readonly #index: RecordIndex
  readonly #row: string
  readonly #versionsOf: (origin: string) => MemoryVersion[]
  readonly #contents: Contents
  readonly #pages: IndexPage[] = []

  constructor(index: RecordIndex, persona: string, versionsOf: (origin: string) => MemoryVersion[]) {
    this.#index = index
    this.#row = `memory-index/${persona}`
    this.#versionsOf = versionsOf
    this.#contents = index.table.get<Contents>(this.#row) ?? { pages: 0, memories: 0, bytes: 0, stale: [] }
  }

  /** Notes that a record about a memory is new, or that its text or whether it counts has changed. */
  touch(origin: string, entry: Entry): void {
    const { table } = this.#index
    const contents = this.#contents
    if (this.#pageOf(origin) === undefined) {
      const isFull = contents.memories >= limits.indexPageMemories || contents.bytes >= limits.indexPageBytes
      if (isFull || contents.pages === 0)
        Object.assign(contents, { pages: contents.pages + 1, memories: 0, bytes: 0 })
      contents.memories++
      contents.bytes += entry.body.length
      table.put(`${this.#row}/page-of/${origin}`, contents.pages - 1)
    }
    table.put(this.#row, contents)
    if (contents.stale.push(origin) >= limits.unindexedMemories) this.#catchUp()
  }

  /** Every page, up to date. They stay in memory from then on. */
  load(): IndexPage[] {
    this.#catchUp()
    return Array.from({ length: this.#contents.pages }, (_, number) => this.#page(number))
  }

  recall(query: Query): Recalled[] {
    const matches = rank(this.load(), query)
    const versions = new Map(this.#read(matches.map(({ stamp }) => stamp)))
    return matches.flatMap(({ stamp, score }) => {
      const version = versions.get(stamp)
      if (!version) return []
      const { origin } = version.facts
      const isOnlyVersion = origin && this.#versionsOf(origin).length === 1
      return [{ ...version, id: isOnlyVersion ? origin : version.entry.id, score }]
    })
  }

  /**
   * Every live version, oldest first. They are yielded one at a time, since each keeps its whole segment in
   * memory.
   */
  *all(): Generator<MemoryVersion> {
    const stamps = this.load().flatMap((page) => page.lengths.map((_, slot) => stampAt(page, slot)))
    for (const [, version] of this.#read(stamps)) yield version
  }

  /** Removes from the store's files the words that a memory no longer has. */
  async scrub(origin: string): Promise<void> {
    this.#catchUp()
    const number = this.#pageOf(origin)
    if (number !== undefined) await this.#index.table.scrub(this.#rowOf(number))
  }

  /** Reads versions oldest first, so that each segment is loaded once. */
  *#read(stamps: string[]): Generator<[stamp: string, MemoryVersion]> {
    for (const stamp of stamps.sort()) {
      const entry = this.#index.archive.entry(recordIn(stamp))
      const facts = kinds.memory.of(entry)
      if (entry && facts && !entry.lacksBody) yield [stamp, { entry, facts }]
    }
  }

  #catchUp(): void {
    const { table } = this.#index
    const { stale } = this.#contents
    if (stale.length === 0) return
    const changes = new Map<number, Map<string, MemoryVersion[]>>()
    for (const origin of new Set(stale)) {
      const number = this.#pageOf(origin) ?? 0
      changes.set(number, (changes.get(number) ?? new Map()).set(origin, this.#versionsOf(origin)))
    }
    for (const [number, versions] of changes) {
      this.#pages[number] = revisePage(this.#page(number), versions)
      table.put(this.#rowOf(number), this.#pages[number])
    }
    this.#contents.stale = []
    table.put(this.#row, this.#contents)
  }

  #page(number: number): IndexPage {
    this.#pages[number] ??= this.#index.table.get<IndexPage>(this.#rowOf(number)) ?? emptyPage
    return this.#pages[number]
  }

  #pageOf(origin: string): number | undefined {
    return this.#index.table.get<number>(`${this.#row}/page-of/${origin}`)
  }

  #rowOf(page: number): string {
    // Pages have their own key prefix, so that looking up a small row never reads a page from disk.
    return `search-pages/${this.#row}/${page}`
  }
}
