import type { Entry } from '../../log/entry.ts'
import { type FactsOf, kinds, type TypedEntry } from '../kernel/kinds.ts'
import { PendingSet } from '../kernel/pending-set.ts'
import type { RecordIndex } from '../kernel/record-index.ts'
import type { View } from '../kernel/view.ts'
import { MemoryIndex } from './search/index.ts'

export type MemoryVersion = TypedEntry<FactsOf<typeof kinds.memory>>

export const originOf = ({ entry, facts }: MemoryVersion): string => facts.origin || entry.id

/**
 * The versions that have text and that no edit or forgetting has replaced. An edit replaces only the versions
 * that its author saw, so concurrent edits both stay live.
 */
function liveVersions(records: Entry[]): MemoryVersion[] {
  const versions = kinds.memory.among(records)
  const changes = [...versions, ...kinds.forgetting.among(records)]
  const replaced = new Set(changes.flatMap(({ facts }) => facts.replaces))
  return versions.filter(({ entry }) => !replaced.has(entry.id) && !entry.lacksBody)
}

/** What each persona remembers. */
export class Memory implements View {
  readonly reads = [kinds.memory, kinds.forgetting]
  readonly #index: RecordIndex
  readonly #indexes = new Map<string, MemoryIndex>()
  /**
   * Versions whose text is missing. Text that arrives later is not part of a run of segments, so the replay
   * after a crash would miss it. `load` checks these versions again instead.
   */
  readonly #textless: PendingSet

  constructor(index: RecordIndex) {
    this.#index = index
    this.#textless = new PendingSet(index.table, 'textless')
  }

  async load(): Promise<void> {
    await this.#textless.load()
    for (const entry of this.#index.entries([...this.#textless.pending]))
      if (!entry.lacksBody) this.refresh(entry)
  }

  apply(entry: Entry): void {
    const facts = kinds.memory.of(entry) ?? kinds.forgetting.of(entry)
    if (!facts) return
    this.#index.addToGroup(`memory/${facts.persona}/${facts.origin || entry.id}`, entry)
    this.refresh(entry)
  }

  recount(entries: Entry[]): void {
    for (const entry of entries) this.refresh(entry)
  }

  /** Tells the search index that an entry is new or has changed. */
  refresh(entry: Entry): void {
    const facts = kinds.memory.of(entry) ?? kinds.forgetting.of(entry)
    if (!facts) return
    if (entry.lacksBody) this.#textless.add(entry.id)
    else this.#textless.settle(entry.id)
    this.index(facts.persona).touch(facts.origin || entry.id, entry)
  }

  /**
   * Erases these records' words from the search index on disk. Call it after erasing their text from the log.
   */
  async scrub(ids: string[]): Promise<void> {
    const versions = kinds.memory.among(ids.flatMap((id) => this.#index.archive.entry(id) ?? []))
    for (const version of versions) await this.index(version.facts.persona).scrub(originOf(version))
  }

  /** Every version that a memory has had. */
  history(named: MemoryVersion): MemoryVersion[] {
    return kinds.memory.among(this.#records(named.facts.persona, originOf(named)))
  }

  versions(persona: string, origin: string): MemoryVersion[] {
    return liveVersions(this.#records(persona, origin))
  }

  /**
   * The live versions that an edit or a forgetting of `named` applies to, and the ids that it must list in
   * `replaces`. The list includes the versions that those replaced, so that none of them reappears on a
   * station that lacks an intermediate edit.
   */
  targetsOf(named: MemoryVersion): { live: MemoryVersion[]; replaces: string[] } {
    const all = this.versions(named.facts.persona, originOf(named))
    const exact = all.filter(({ entry, facts }) => entry.id === named.entry.id && facts.origin)
    const live = exact.length > 0 ? exact : all
    return { live, replaces: [...new Set(live.flatMap(({ entry, facts }) => [entry.id, ...facts.replaces]))] }
  }

  index(persona: string): MemoryIndex {
    const index =
      this.#indexes.get(persona) ??
      new MemoryIndex(this.#index, persona, (origin) => this.versions(persona, origin))
    this.#indexes.set(persona, index)
    return index
  }

  #records(persona: string, origin: string): Entry[] {
    return this.#index.group(`memory/${persona}/${origin}`)
  }
}
