import { CrewError } from '../../base/errors.ts'
import type { Actor } from '../../crew/kernel/kinds.ts'
import { maskCredentials } from '../../crew/kernel/masking.ts'
import { operator } from '../../crew/kernel/names.ts'
import type { Entry } from '../../log/entry.ts'
import type { Draft } from '../../log/segment.ts'
import type { Core } from './core.ts'

/** A person's text is kept as it is. A persona may have read a secret without meaning to pass it on. */
export const fitToShare = ({ name }: Actor, text: string): string =>
  name === operator ? text : maskCredentials(text)

export const keyReused = (key: string | undefined) =>
  new CrewError(
    'key-reused',
    `The key "${key}" was already used for a different write. Use a new key for each.`,
  )

/** A caller's key as the log holds it. No two callers share one. */
export const ownKey = (name: string, assignment: string, key: string) => `${name}/${assignment}/${key}`

/** Writes a caller's record. With a key, a repeat of the same write returns the first one's record. */
export function write({ log }: Core, draft: Draft, key: string | undefined): Promise<Entry> {
  if (key === undefined) return log.append(draft)
  return log.append(draft, ownKey(draft.actor, draft.assignment, key)).then((entry) => {
    const isSameWrite =
      entry.record.kind === draft.kind &&
      (entry.lacksBody || entry.text === Buffer.from(draft.text).toString())
    if (isSameWrite) return entry
    throw keyReused(key)
  })
}
