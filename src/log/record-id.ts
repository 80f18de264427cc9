// A record's id is 40 hex digits: its index in the segment, masked, then the segment's key.
// So an id locates its record with no index entry of its own, and the ids in one segment differ from
// their first digits on, which keeps short prefixes usable.

const indexDigits = 3
const keyDigits = 37

/** The part of a segment's hash that it is looked up by. */
export const segmentKey = (hash: string): string => hash.slice(0, keyDigits)

const maskOf = (key: string) => Number.parseInt(key.slice(-indexDigits), 16)

export function recordId(key: string, index: number): string {
  return (index ^ maskOf(key)).toString(16).padStart(indexDigits, '0') + key
}

/** For a prefix of an id, a prefix of the key. */
export const keyInId = (id: string): string => id.slice(indexDigits)

export function indexInId(id: string, key = keyInId(id)): number {
  return Number.parseInt(id.slice(0, indexDigits), 16) ^ maskOf(key)
}

export const isRecordId = (text: string): boolean => /^[0-9a-f]{40}$/.test(text)
