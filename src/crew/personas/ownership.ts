import picomatch from 'picomatch'
import type { Persona } from './personas.ts'

/** How closely a glob fits a path: the length of its fixed part, or -1 if it does not cover the path. */
function fit(glob: string, path: string): number {
  const folder = glob.replace(/^(\.?\/)+|\/+$/g, '')
  // Folders such as `app/[id]` and `(shop)` look like patterns, so a literal match is tried first.
  const plain = folder.replace(/\/\*\*$/, '')
  if (path === plain || path.startsWith(`${plain}/`)) return plain.length
  if (folder === '' || folder === '.') return 0
  const matches = picomatch([folder, `${folder}/**`], { dot: true, basename: false })(path)
  return matches ? picomatch.scan(folder).base.length : -1
}

export const covers = (globs: string[], path: string): boolean => globs.some((glob) => fit(glob, path) >= 0)

// Not Math.max(...fits): an advert can hold more globs than a call can take arguments.
const largest = (fits: number[]) => fits.reduce((a, b) => Math.max(a, b), -1)

/** The personas that own a subsystem of this name, or else those whose globs fit the path most closely. */
export function ownersOf(personas: Persona[], subsystem: string, path: string): Persona[] {
  const byName = personas.filter(({ owns }) => owns.some(({ name }) => name === subsystem.toLowerCase()))
  if (byName.length > 0) return byName
  const fits = personas.map(({ owns }) =>
    largest(owns.flatMap(({ globs }) => globs.map((glob) => fit(glob, path)))),
  )
  const best = Math.max(0, largest(fits))
  return personas.filter((_, index) => fits[index] === best)
}

/** A persona's subsystems, in the form that `--owns` takes. */
export const describeOwnership = ({ owns }: Pick<Persona, 'owns'>): string[] =>
  owns.flatMap(({ name, globs }) => (globs.length > 0 ? globs.map((glob) => `${name}=${glob}`) : [name]))
