import { limits } from '../base/limits.ts'

/**
 * How far ahead in the ring a station dials. As many stations dial it from behind, so it has at most ten
 * neighbours, and 500 stations are about eight hops across.
 */
const strides = [1, 4, 16, 64, 256]

/**
 * The stations that `self` dials: all members or, in a large crew, those at each stride ahead of it in the
 * ring of sorted keys. After an unreachable one the next is dialled too, so the ring stays connected however
 * many members are offline.
 */
export function stationsToDial(
  self: string,
  members: string[],
  isUnreachable: (station: string) => boolean,
): string[] {
  const others = members.filter((station) => station !== self).sort()
  if (members.length <= limits.fullMeshStations) return others
  const ring = [...others.filter((station) => station > self), ...others.filter((station) => station < self)]
  const chosen = strides.flatMap((stride) => {
    const ahead = ring.slice(stride - 1)
    return ahead.slice(0, ahead.findIndex((station) => !isUnreachable(station)) + 1 || undefined)
  })
  return [...new Set(chosen)]
}
