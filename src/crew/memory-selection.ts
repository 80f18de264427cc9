import { limits } from '../base/limits.ts'
import type { Crew } from './crew.ts'
import type { Query, Recalled } from './memory-index.ts'
import { everyone } from './names.ts'

/** A persona's memory and the crew's, searched as one. */
export async function recallFor(crew: Crew, persona: string, query: Query): Promise<Recalled[]> {
  const indexes = await Promise.all([persona, everyone].map((owner) => crew.memory.index(owner)))
  return indexes
    .flatMap((index) => index.recall(query))
    .sort((a, b) => Number(b.facts.pinned) - Number(a.facts.pinned) || b.score - a.score)
    .slice(0, query.limit)
}

export interface Need extends Pick<Query, 'projects' | 'trusts' | 'nowMs'> {
  persona: string
  /** What the agent is working on. */
  about: string
  /** Records that it has been given already. */
  shown: Set<string>
  tokens: number
  /** Otherwise any room that is left goes to what matters most in general. */
  onlyRelevant: boolean
}

/** What goes into a prompt: all that is pinned, then the best matches, for as long as there is room. */
export async function memoriesFor(crew: Crew, need: Need): Promise<Recalled[]> {
  const { persona, about, shown, projects, trusts, nowMs } = need
  const find = (query: Partial<Query>) =>
    recallFor(crew, persona, { projects, trusts, nowMs, limit: limits.promptMemories + shown.size, ...query })
  const ranks = await Promise.all([
    find({ onlyPinned: true }),
    about.trim() ? find({ text: about }) : [],
    need.onlyRelevant ? [] : find({}),
  ])
  let roomBytes = need.tokens * limits.bytesPerToken
  return [...new Map(ranks.flat().map((memory) => [memory.entry.id, memory])).values()].filter(
    ({ entry }) => {
      const bytes = Buffer.byteLength(entry.text) + limits.memoryLabelBytes
      if (shown.has(entry.id) || bytes > roomBytes) return false
      roomBytes -= bytes
      return true
    },
  )
}
