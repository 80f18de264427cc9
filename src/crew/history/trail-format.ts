import type { Crew } from '../kernel/crew.ts'
import { everyone, operator } from '../kernel/names.ts'
import type { Event } from './events.ts'

// How the paper trail is written in a project's folder. Text from a peer is sanitised, so that it cannot
// forge a line or turn a file name into a path.

/** Local time, as `2026-02-10 08:15:36`. */
export function stamp(time: string): string {
  const date = new Date(time)
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000)
    .toISOString()
    .slice(0, 19)
    .replace('T', ' ')
}

/** Shortens `forge@buildbox` to `forge` where only one station has ever had a persona of that name. */
export function shortAddresses(crew: Crew, addresses: string): string {
  const isUnique = (name: string, station: string) => {
    const hosts = crew.personas.everAdvertised.filter((one) => one.name === name)
    return hosts.length === 1 && crew.roster.nameOf(hosts[0]?.station ?? '') === station
  }
  return addresses.replace(/([^,@]+)@([^,]+)/g, (address, name, station) =>
    name !== operator && isUnique(name, station) ? name : address,
  )
}

const unsafe = /(?![\t\n])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu

export function historyLine(
  crew: Crew,
  { time, from, to, summary, text, redacted, excluded }: Event,
): string {
  const words = [excluded && '(excluded)', summary, redacted ? '(redacted)' : text.trim()]
    .filter(Boolean)
    .join(': ')
    .replaceAll('\r\n', '\n')
    .replace(unsafe, '\ufffd')
    .replaceAll('\n', '\n    > ')
  return `[${stamp(time)}] [${shortAddresses(crew, from)}${to ? ` to ${shortAddresses(crew, to)}` : ''}]: ${words}\n`
}

/** At most 60 bytes, so that a whole name fits any file system. */
function slug(text: string, others = ''): string {
  const words = text.toLowerCase().match(new RegExp(`[\\p{L}\\p{N}${others}]+`, 'gu')) ?? []
  return Buffer.from(words.join('-'))
    .subarray(0, 60)
    .toString()
    .replace(/[-,\ufffd]+$/, '')
}

export function boardName(
  crew: Crew,
  { time, from, to, topic }: Record<'time' | 'from' | 'to' | 'topic', string>,
): string {
  const names = (addresses: string) => slug(shortAddresses(crew, addresses), ',@._')
  return `${stamp(time).replace(' ', '_').replaceAll(':', '-')}-${names(from)}-to-${names(to)}-${slug(topic) || 'report'}`
}

/**
 * Reads the recipients and topic from the name of a file on the mail board. Names can contain dashes too, so
 * the longest match with known names wins.
 */
export function addressedIn(crew: Crew, file: string): { to: string; topic: string } | undefined {
  const rest = /(?:^|[-_ ])to[-_ ](.+)\.md$/i.exec(file)?.[1]
  if (!rest) return undefined
  const personas = crew.personas.all.flatMap(({ name, station }) => [
    name,
    crew.roster.address(name, station),
  ])
  const known = [
    everyone,
    operator,
    ...personas,
    ...crew.roster.members.map(({ id }) => crew.roster.address(operator, id)),
  ]
  const ends = [...rest.matchAll(/[-_ ]|$/g)].map(({ index }) => index)
  const end =
    ends.findLast((at) =>
      rest
        .slice(0, at)
        .toLowerCase()
        .split(/[,+]/)
        .every((name) => known.includes(name)),
    ) ?? ends[0]
  return {
    to: rest.slice(0, end).replaceAll('+', ','),
    topic:
      rest
        .slice((end ?? 0) + 1)
        .replace(/[-_\p{Cc}]/gu, ' ')
        .trim() || 'report',
  }
}
