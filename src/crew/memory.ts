import type { Entry } from '../log/entry.ts'
import { keyInId } from '../log/record-id.ts'
import { startingWith } from '../log/store.ts'
import type { Files } from './files.ts'
import { type FactsOf, type Filed, kinds } from './kinds.ts'
import { MemoryIndex } from './memory-index.ts'

export type Version = Filed<FactsOf<typeof kinds.memory>>

export const originOf = ({ entry, facts }: Version): string => facts.origin || entry.id

/** The versions with text that no edit or forgetting names. Concurrent edits name only what they saw, so both stay. */
function liveVersions(story: Entry[]): Version[] {
  const versions = kinds.memory.among(story)
  const changes = [...versions, ...kinds.forgetting.among(story)]
  const replaced = new Set(changes.flatMap(({ facts }) => facts.replaces))
  return versions.filter(({ entry }) => !replaced.has(entry.id) && !entry.lacksBody)
}

/** What each persona remembers. A persona's search index is built when it is first searched. */
export class Memory {
  readonly #files: Files
  readonly #indexes = new Map<string, { index: Promise<MemoryIndex>; stale: Set<string> }>()

  constructor(files: Files) {
    this.#files = files
  }

  apply(entry: Entry): void {
    const facts = kinds.memory.of(entry) ?? kinds.forgetting.of(entry)
    if (!facts) return
    this.#files.file(`memory/${facts.persona}/${facts.origin || entry.id}`, entry)
    this.touch(entry)
  }

  /** Tells the search index that an entry is new, or that its text has changed. */
  touch(entry: Entry): void {
    const facts = kinds.memory.of(entry) ?? kinds.forgetting.of(entry)
    if (facts) this.#indexes.get(facts.persona)?.stale.add(facts.origin || entry.id)
  }

  /** Every version that it has had. */
  history(named: Version): Version[] {
    return kinds.memory.among(this.#story(named.facts.persona, originOf(named)))
  }

  versions(persona: string, origin: string): Version[] {
    return liveVersions(this.#story(persona, origin))
  }

  /**
   * What a change to the memory with this id applies to, and the ids it must name. It names the versions that those
   * replaced as well, so that none of them shows again on a station that has yet to get an edit in between.
   */
  targetsOf(named: Version): { live: Version[]; replaces: string[] } {
    const all = this.versions(named.facts.persona, originOf(named))
    const exact = all.filter(({ entry, facts }) => entry.id === named.entry.id && facts.origin)
    const live = exact.length > 0 ? exact : all
    return { live, replaces: [...new Set(live.flatMap(({ entry, facts }) => [entry.id, ...facts.replaces]))] }
  }

  async index(persona: string): Promise<MemoryIndex> {
    const held = this.#indexes.get(persona) ?? { index: this.#build(persona), stale: new Set() }
    this.#indexes.set(persona, held)
    const index = await held.index.catch((error) => {
      this.#indexes.delete(persona)
      throw error
    })
    for (const origin of held.stale) index.set(origin, this.versions(persona, origin))
    held.stale.clear()
    return index
  }

  #story(persona: string, origin: string): Entry[] {
    return this.#files.dossier(`memory/${persona}/${origin}`)
  }

  async #build(persona: string): Promise<MemoryIndex> {
    const prefix = `memory/${persona}/`
    const index = new MemoryIndex(this.#files.archive)
    const rows = await this.#files.table.scan<string[]>(startingWith(prefix))
    // In order of segment, so that each is decoded once.
    const bySegment = rows.map(([key, ids]) => ({
      origin: key.slice(prefix.length),
      ids,
      segment: keyInId(key.slice(prefix.length)),
    }))
    bySegment.sort((a, b) => (a.segment < b.segment ? -1 : 1))
    for (const { origin, ids } of bySegment) index.set(origin, liveVersions(this.#files.entries(ids)))
    return index
  }
}
