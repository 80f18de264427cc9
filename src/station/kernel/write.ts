import { CrewError } from '../../base/errors.ts'
import type { Actor, Kind } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import type { Entry } from '../../log/entry.ts'
import type { Log } from '../../log/log.ts'

export interface WriteOptions {
  /** The record's free text, which a redaction can erase. */
  text?: string | undefined
  /** A caller's key for retries. The same write again returns the first record, and a different one is refused. */
  key?: string | undefined
  /** The station's own name for a record that must exist only once. The first write wins, whatever later ones say. */
  once?: string
}

/**
 * The only way that a station writes a record. Resolves once the record is on disk.
 *
 * A person's text is kept as typed. Anyone else's has its credentials masked, because an agent or an error message
 * may repeat a secret by accident, and every station keeps a copy of the log.
 */
export async function write<Facts>(
  log: Log,
  actor: Actor,
  kind: Kind<Facts>,
  facts: NoInfer<Facts>,
  { text = '', key, once }: WriteOptions = {},
): Promise<Entry> {
  const shared = actor.name === operator || text === '' ? { facts, text } : kind.mask(facts, text)
  const draft = kind.draft(shared.facts, shared.text, actor)
  if (key === undefined) return log.append(draft, once)

  const entry = await log.append(draft, callerKey(actor, key))
  // The round trip through bytes replaces broken surrogate pairs, as storing the first text did.
  const isSameText = entry.lacksBody || entry.text === Buffer.from(draft.text).toString()
  if (entry.record.kind === draft.kind && isSameText) return entry
  throw keyReused(key)
}

/** A caller's key as the log holds it. No two callers share one. */
export const callerKey = ({ name, assignment }: Actor, key: string) => `${name}/${assignment}/${key}`

export const keyReused = (key: string | undefined) =>
  new CrewError(
    'key-reused',
    `The key "${key}" was already used for a different write. Use a new key for each.`,
  )
