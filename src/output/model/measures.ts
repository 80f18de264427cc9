/** Formats local time, with the date unless it is today. Loading Intl would double a command's run time. */
export function formatTime(time: string): string {
  const local = (date: Date) => new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString()
  const stamp = local(new Date(time))
  const day = stamp.slice(0, 10)
  return local(new Date()).startsWith(day) ? stamp.slice(11, 19) : `${day} ${stamp.slice(11, 16)}`
}

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10))
  return power === 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${'KMG'[power - 1]}iB`
}

export function formatRoughDuration(durationMs: number): string {
  const seconds = durationMs / 1000
  if (seconds < 120) return `${Math.round(seconds)} s`
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`
}

/** Says how far another station's clock is ahead of this one's, or behind it. */
export const skew = (aheadMs: number): string =>
  `${formatRoughDuration(Math.abs(aheadMs))} ${aheadMs > 0 ? 'ahead' : 'behind'}`
