import { toHex } from '../base/bytes.ts'
import { limits } from '../base/limits.ts'
import { type Entry, noBytes } from './entry.ts'
import { Segment, segmentVersion } from './segment.ts'

export type Rejection =
  | 'malformed'
  | 'newer-format'
  | 'other-crew'
  | 'not-a-member'
  | 'broken-chain'
  | 'bad-signature'
  | 'missing-parent'

declare const checked: unique symbol
/** Consecutive segments of one log, vouched for by the last one's signature. The log stores nothing else. */
export type CheckedRun = Segment[] & { [checked]: true }

export interface ValidationRules {
  crew: string
  isMember(station: string): boolean
}

const lastDisplayableTime = Date.UTC(9999, 0)

/**
 * Validates a run from a peer, which has no other way into the log. Text that does not match its hash is
 * dropped, and the rest of its segment is kept.
 */
export function checkRun(encoded: Uint8Array[], rules: ValidationRules): CheckedRun | Rejection {
  const run: Segment[] = []
  for (const bytes of encoded) {
    const segment = checkSegment(bytes, rules.crew)
    if (typeof segment === 'string') return segment
    const previous = run.at(-1)
    if (previous && !follows(segment, previous)) return 'broken-chain'
    run.push(segment)
  }
  const last = run.at(-1)
  if (!last) return 'malformed'
  // The crew's id is the founding segment's hash, so that segment is accepted before any member is known.
  if (last.hash !== rules.crew && !rules.isMember(last.station)) return 'not-a-member'
  if (!last.hasGoodSignature()) return 'bad-signature'
  return run.map(withoutFalseBodies) as CheckedRun
}

/** What a station has just signed needs no check. */
export const ownRun = (segment: Segment): CheckedRun => [segment] as CheckedRun

export function checkSegment(bytes: Uint8Array, crew: string): Segment | Rejection {
  let segment: Segment
  try {
    segment = Segment.parse(bytes)
  } catch {
    return 'malformed'
  }
  const { signed } = segment
  if (signed.version > segmentVersion) return 'newer-format'
  const wellFormed =
    signed.version === segmentVersion &&
    signed.log.length === 16 &&
    signed.records.length > 0 &&
    signed.records.length <= limits.segmentRecords &&
    signed.time < lastDisplayableTime &&
    signed.parents.every((parent) => parent.length === 32) &&
    (signed.position === 0 || signed.parents.length === 1) &&
    segment.bodies.length <= signed.records.length
  if (!wellFormed) return 'malformed'
  return segment.hash === crew || toHex(signed.crew) === crew ? segment : 'other-crew'
}

function follows(segment: Segment, previous: Segment): boolean {
  return (
    segment.parents[0] === previous.hash &&
    segment.station === previous.station &&
    segment.log === previous.log &&
    segment.position === previous.position + 1 &&
    segment.clock > previous.clock
  )
}

function withoutFalseBodies(segment: Segment): Segment {
  const isSound = (entry: Entry) => entry.body.length === 0 || entry.isBody(entry.body)
  if (segment.entries.every(isSound)) return segment
  return segment.withBodies((entry) => (isSound(entry) ? entry.body : noBytes))
}
