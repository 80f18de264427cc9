import { z } from 'zod'
import { limits } from '../../base/limits.ts'
import { firstOverlap, globList, shareALock } from '../claims/paths.ts'
import { writtenName } from './rules.ts'

const words = z.string().default('')
const address = z.string().regex(/^[a-z0-9._-]+(?:@[a-z0-9._-]+)?$/, 'must be NAME or NAME@STATION')

const unit = z
  .strictObject({
    name: writtenName,
    task: z.string().min(1, 'is empty'),
    context: words,
    constraints: words,
    deliverable: words,
    success: words.describe('Checked by `check`, or else by a reviewer, or else by a person.'),
    check: address.optional().describe('The tester or reviewer that must pass its result.'),
    files: globList.default([]).describe('All that it may change. With none, it only reports.'),
    dependencies: z.array(writtenName).default([]),
    persona: address.optional(),
    role: writtenName.optional(),
    owner: z
      .string()
      .optional()
      .describe('A subsystem or a path. Default: whoever owns its files, or else an engineer.'),
  })
  .refine(
    ({ persona, role, owner }) => !(persona && (role || owner)),
    'give a persona, or a role or an owner, but not both',
  )

export const planShape = z
  .strictObject({
    title: words,
    goal: words.describe('What all the units serve.'),
    units: z.array(unit).min(1, 'there are none').max(limits.planUnits, `there are over ${limits.planUnits}`),
  })
  .meta({ title: 'crewmesh plan' })

export type PlanFile = z.output<typeof planShape>
export type Unit = PlanFile['units'][number]
export type Mistake = { path: PropertyKey[]; cause: string }

/**
 * Sorts units into waves, each unit in the wave after its last dependency. Units that are in a cycle, or
 * depend on one, are left out.
 */
export function wavesOf(units: Unit[]): Unit[][] {
  const placed = new Set<string>()
  const waves: Unit[][] = []
  while (true) {
    const wave = units.filter(
      ({ name, dependencies }) => !placed.has(name) && dependencies.every((one) => placed.has(one)),
    )
    if (wave.length === 0) return waves
    for (const { name } of wave) placed.add(name)
    waves.push(wave)
  }
}

/** The first reason why these units cannot run as written. */
export function mistakeIn(units: Unit[]): Mistake | undefined {
  const names = units.map(({ name }) => name)
  const at = (name: string, ...path: PropertyKey[]) => ['units', names.lastIndexOf(name), ...path]
  for (const [index, { name, dependencies }] of units.entries()) {
    if (names.indexOf(name) !== index) return { path: at(name), cause: `Two units are named ${name}.` }
    const unknown = dependencies.findIndex((one) => !names.includes(one))
    if (unknown >= 0)
      return {
        path: at(name, 'dependencies', unknown),
        cause: `${name} depends on ${dependencies[unknown]}, which is no unit. There are: ${names.join(', ')}.`,
      }
  }

  const ordered = wavesOf(units).flat()
  const cycle = cycleAmong(units.filter((one) => !ordered.includes(one)))
  if (cycle)
    return {
      path: at(cycle[0] ?? '', 'dependencies'),
      cause: `These units wait for each other: ${cycle.join(' → ')}.`,
    }

  // Units start as soon as they can, so two may run at once, whatever their waves, unless one depends on the
  // other.
  const earlier = new Map<string, Set<string>>()
  for (const [index, { name, files, dependencies }] of ordered.entries()) {
    const before = new Set(dependencies.flatMap((one) => [one, ...(earlier.get(one) ?? [])]))
    earlier.set(name, before)
    for (const other of ordered.slice(0, index).filter((one) => !before.has(one.name))) {
      const shared = firstOverlap(files, other.files)
      const manifest = files.find((one) => other.files.some((theirs) => shareALock(one, theirs)))
      const what = shared ?? (manifest && `manifests that share a lock file (${manifest})`)
      if (what)
        return {
          path: at(name, 'files'),
          cause: `${other.name} and ${name} could run at once, and both change ${what}. Make one depend on the other.`,
        }
    }
  }
  return undefined
}

/** Finds a cycle. Each stuck unit depends on another stuck unit, so following dependencies must reach one. */
function cycleAmong(stuck: Unit[]): string[] | undefined {
  const trail: string[] = []
  let unit = stuck[0]
  while (unit && !trail.includes(unit.name)) {
    const { name, dependencies } = unit
    trail.push(name)
    unit = stuck.find((one) => dependencies.includes(one.name))
  }
  return unit && [...trail.slice(trail.indexOf(unit.name)), unit.name]
}
