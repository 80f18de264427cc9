import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'

export const operator = 'operator'
export const everyone = 'all'
/** The author of a station's own notices. */
export const stationItself = 'station'
/**
 * The sender of files saved on the mail board. Any program that can write to that folder may be the author.
 */
export const mailBoard = 'mail-board'
export const reservedNames = [operator, everyone, stationItself, mailBoard]

/** Whether a role's work ends in a verdict. */
export const isJudge = (role: string): boolean => role === 'reviewer' || role === 'tester'

/** ASCII only, so that no name can pass for another, and safe as a folder or branch name. */
export const namePattern = new RegExp(`^(?=.{1,${limits.nameLength}}$)[a-z0-9]+(?:[._-][a-z0-9]+)*$`)

export const nameRule = `use up to ${limits.nameLength} letters and digits, joined by single dots, dashes or underscores`

/** The nearest valid name to something like a host name. */
export function toName(text: string): string {
  const words = text.toLowerCase().match(/[a-z0-9]+/g) ?? ['station']
  return words
    .join('-')
    .slice(0, limits.nameLength - 8)
    .replace(/-$/, '')
}

export function unknownName(
  what: string,
  name: string,
  candidates: Iterable<string>,
  ifNone = '',
): CrewError {
  const known = [...new Set(candidates)].sort()
  const next = known.length > 0 ? `Choose from: ${known.join(', ')}.` : ifNone
  return new CrewError('unknown-name', `There is no ${what} "${name}". ${next}`.trim())
}

export function ambiguousName(name: string, candidates: string[]): CrewError {
  return new CrewError('ambiguous', `"${name}" could mean ${candidates.toSorted().join(', ')}. Say which.`)
}
