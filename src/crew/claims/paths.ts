import picomatch from 'picomatch'
import { z } from 'zod'
import { limits } from '../../base/limits.ts'

/** A path or a glob from the top of the project, as people type one. */
export const glob = z
  .string()
  .trim()
  .min(1, 'is empty')
  .max(limits.globLength)
  .refine(
    (typed) => !/^[/~!]|^[a-z]:[\\/]|(?:^|[\\/])\.\.(?:[\\/]|$)|\p{Cc}/iu.test(typed),
    'must be a path or a glob inside the project',
  )
  .overwrite((typed) =>
    typed
      .normalize()
      .replace(/\\(?![[\]()*?{}])/g, '/')
      .replace(/\/+/g, '/')
      .replace(/^(?:\.\/)+(?=.)/, ''),
  )

export const globList = z.array(glob).max(limits.globs)

const manifest =
  /^(?:package\.json|(?:package-lock|npm-shrinkwrap|composer|deno)\.json|pnpm-(?:lock|workspace)\.yaml|Cargo\.toml|go\.(?:mod|sum|work)|pyproject\.toml|requirements[\w.-]*\.txt|Pipfile|Gemfile|pom\.xml|build\.gradle(?:\.kts)?|.+\.lockb?)$/

const fileName = (path: string) => path.slice(path.lastIndexOf('/') + 1)

export const isManifest = (path: string): boolean => manifest.test(fileName(path))

const families = [
  /^(?:package|npm|pnpm|yarn|bun|deno)/,
  /^Cargo/,
  /^go\./,
  /^(?:pyproject|requirements|Pipfile|poetry|uv)/,
  /^Gemfile/,
  /^composer/,
]

/**
 * Whether two paths are manifests of one package manager. Those share a lock file, so edits to them can
 * collide.
 */
export const shareALock = (one: string, other: string): boolean =>
  isManifest(one) &&
  isManifest(other) &&
  families.some((family) => family.test(fileName(one)) && family.test(fileName(other)))

const wild = /[*?{[]/

/**
 * Splits a pattern at its slashes. One without a file extension may be a folder, so it gets a trailing `**`.
 */
function segmentsOf(pattern: string): string[] {
  // Braces that hold a slash cannot be compared segment by segment, so the pattern from there on becomes
  // `**`.
  const segments = pattern
    .replace(/[^/]*\{[^}]*\/.*/, '**')
    .split('/')
    .filter((one) => one && one !== '.')
  return /[^/]\.[^/*]+$/.test(pattern) ? segments : [...segments, '**']
}

function segmentsMeet(one: string, other: string): boolean {
  if (one === other) return true
  if (!wild.test(other)) return wild.test(one) && picomatch.isMatch(other, one, { dot: true })
  if (!wild.test(one)) return segmentsMeet(other, one)
  const [a, b] = [one, other].map((segment) => segment.split(/[*?{}[\]]/)) as [string[], string[]]
  const [startA = '', startB = '', endA = '', endB = ''] = [a[0], b[0], a.at(-1), b.at(-1)]
  return (
    (startA.startsWith(startB) || startB.startsWith(startA)) && (endA.endsWith(endB) || endB.endsWith(endA))
  )
}

/** Whether some file could match both patterns. Where that is hard to tell, the answer is yes. */
export function overlaps(one: string, other: string): boolean {
  if (one.startsWith(`${other}/`) || other.startsWith(`${one}/`)) return true
  if (one === other) return true
  const [startA = '', startB = ''] = [one, other].map((pattern) =>
    pattern === '.' ? '' : pattern.split(wild, 1)[0]?.replace(/\/$/, ''),
  )
  if (!startA.startsWith(startB) && !startB.startsWith(startA)) return false

  const [a, b] = [segmentsOf(one), segmentsOf(other)]
  const tried = new Set<number>()
  const meet = (i: number, j: number): boolean => {
    const place = i * (b.length + 2) + j
    if (i > a.length || j > b.length || tried.has(place)) return false
    tried.add(place)
    const [left, right] = [a[i], b[j]]
    if (left === '**' || right === '**') return meet(i + 1, j) || meet(i, j + 1)
    if (left === undefined || right === undefined) return left === right
    return segmentsMeet(left, right) && meet(i + 1, j + 1)
  }
  return meet(0, 0)
}

/** The first of these that overlaps any of those. */
export const firstOverlap = (these: string[], those: string[]): string | undefined =>
  these.find((one) => those.some((other) => overlaps(one, other)))
