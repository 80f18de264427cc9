import type { Crew } from '../../crew/kernel/crew.ts'
import { timeOf } from '../../crew/kernel/kinds.ts'
import type { MemoryVersion } from '../../crew/memory/view.ts'

export function describeMemory(crew: Crew, { entry, facts }: MemoryVersion, shownId: string) {
  const { priority, pinned, type } = facts
  const by = crew.roster.authorOf(entry)
  return {
    id: shownId,
    text: entry.text,
    priority,
    pinned,
    type,
    project: facts.project?.name ?? null,
    by,
    time: timeOf(entry),
  }
}
