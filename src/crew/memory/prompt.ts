import type { Crew } from '../kernel/crew.ts'
import { everyone } from '../kernel/names.ts'
import { quote } from '../kernel/quoting.ts'
import type { MemoryVersion } from './view.ts'

const dayMs = 24 * 60 * 60 * 1000

function age(sinceMs: number): string {
  const days = Math.floor(sinceMs / dayMs)
  return days < 1 ? 'today' : `${days} day${days === 1 ? '' : 's'} ago`
}

/**
 * Renders each memory with its author and age, so that an agent can tell a person's rule from an old guess.
 */
export function renderMemories(crew: Crew, memories: MemoryVersion[], nowMs: number): string {
  const rendered = memories.map(({ entry, facts }) => {
    const labels = [facts.persona === everyone && 'crew-wide', facts.pinned && 'pinned'].filter(Boolean)
    return `${[crew.roster.authorOf(entry), age(nowMs - entry.segment.time), ...labels].join(', ')}:\n${quote(entry.text)}`
  })
  return rendered.join('\n')
}
