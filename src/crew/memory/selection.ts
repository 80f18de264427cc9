import { limits } from '../../base/limits.ts'
import type { Crew } from '../kernel/crew.ts'
import { everyone } from '../kernel/names.ts'
import type { Recalled } from './search/index.ts'
import type { Query } from './search/ranking.ts'

/** A persona's memory and the crew's, searched as one. */
export function recallFor(crew: Crew, persona: string, query: Query): Recalled[] {
  return [persona, everyone]
    .flatMap((owner) => crew.memory.index(owner).recall(query))
    .sort((a, b) => Number(b.facts.pinned) - Number(a.facts.pinned) || b.score - a.score)
    .slice(0, query.limit)
}

export interface MemoryRequest extends Pick<Query, 'projects' | 'trusts' | 'nowMs'> {
  persona: string
  /** What the agent is working on. */
  about: string
  /** The ids of memories that the agent has already been given. */
  shown: Set<string>
  tokens: number
  /** If false, room that is left after the matches goes to the best memories by priority and age. */
  onlyRelevant: boolean
}

/** What goes into a prompt: all that is pinned, then the best matches, for as long as there is room. */
export function memoriesFor(crew: Crew, request: MemoryRequest): Recalled[] {
  const { persona, about, shown, projects, trusts, nowMs } = request
  const find = (query: Partial<Query>) =>
    recallFor(crew, persona, { projects, trusts, nowMs, limit: limits.promptMemories + shown.size, ...query })
  const ranks = [
    find({ onlyPinned: true }),
    about.trim() ? find({ text: about }) : [],
    request.onlyRelevant ? [] : find({}),
  ]
  let roomBytes = request.tokens * limits.bytesPerToken
  return [...new Map(ranks.flat().map((memory) => [memory.entry.id, memory])).values()].filter(
    ({ entry }) => {
      const bytes = Buffer.byteLength(entry.text) + limits.memoryLabelBytes
      if (shown.has(entry.id) || bytes > roomBytes) return false
      roomBytes -= bytes
      return true
    },
  )
}
