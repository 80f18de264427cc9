import { InvalidArgumentError } from 'commander'

const unitsMs: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 }

/** Reads 90s, 1.5h or 1h30m as milliseconds. A bare number is refused, since people disagree on its unit. */
export function duration(typed: string): number {
  let totalMs = 0
  const rest = typed.replace(/(\d+(?:\.\d+)?)(ms|[smhd])/gy, (_, amount, unit) => {
    totalMs += Number(amount) * (unitsMs[unit] ?? 0)
    return ''
  })
  if (rest === '' && totalMs >= 1) return Math.round(totalMs)
  throw new InvalidArgumentError('Give a duration such as 90s, 15m, 1h or 2d.')
}

/** Formats a duration in the largest unit that divides it exactly. */
export function formatDuration(durationMs: number): string {
  const [unit, sizeMs] = Object.entries(unitsMs).find(([, size]) => durationMs % size === 0) ?? ['ms', 1]
  return `${durationMs / sizeMs}${unit}`
}

export function count(typed: string): number {
  if (/^[1-9]\d{0,8}$/.test(typed)) return Number(typed)
  throw new InvalidArgumentError('Give a whole number from 1 up.')
}

/** Gathers an option that may be repeated. An empty value adds nothing, so alone it makes an empty list. */
export const repeated = (typed: string, earlier: string[] = []): string[] =>
  typed ? [...earlier, typed] : earlier
