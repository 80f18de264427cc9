import { sortable } from './store.ts'

/** The layout of the log's store. */
export const prefixes = {
  branch: 'b/',
  erased: 'e/',
  place: 'h/',
  journal: 'j/',
  callerKey: 'k/',
  incomplete: 'm/',
  segment: 's/',
} as const

export const keys = {
  header: 'header',
  branch: (id: number) => prefixes.branch + sortable(id),
  erased: (recordId: string) => prefixes.erased + recordId,
  place: (segmentKey: string) => prefixes.place + segmentKey,
  journal: (sequence: number) => prefixes.journal + sortable(sequence),
  callerKey: (key: string) => prefixes.callerKey + key,
  incomplete: (hash: string) => prefixes.incomplete + hash,
  // Segments are keyed by branch, not by hash, so keys mostly ascend and LevelDB seldom rewrites them.
  segment: (branch: number, position: number) =>
    `${prefixes.segment}${sortable(branch)}${sortable(position)}`,
}

export const present = Uint8Array.of(1)
