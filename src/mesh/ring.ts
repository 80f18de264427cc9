import { limits } from '../base/limits.ts'

/** With the same again from behind, a station has ten neighbours at most, and is about eight hops from the last of 500. */
const strides = [1, 4, 16, 64, 256]

/**
 * Whom a station dials: everyone or, in a large crew, those who are certain strides ahead of it in the ring of keys. Where
 * one cannot be reached the next is dialled too, so the ring closes over any number of absent members.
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
