import { existsSync } from 'node:fs'
import { isAbsolute, posix, relative, resolve } from 'node:path'
import { CrewError } from '../../base/errors.ts'
import { ambiguousName, unknownName } from '../../crew/kernel/names.ts'
import { short } from '../../crew/kernel/quoting.ts'
import type { Listing } from '../../crew/kernel/record-index.ts'
import { type Checkout, findCheckout, type Project } from '../../host/code/index.ts'
import type { Core } from '../kernel/core.ts'
import type { Caller } from '../kernel/operation.ts'
import { inPlaceCheckout } from './in-place.ts'

export interface Place {
  cwd?: string | undefined
  project?: string | undefined
}

/** The checkout that a caller means: the one named by folder, name or id, or else the one at its `cwd`. */
export async function checkoutAt(core: Core, place: Place, caller: Caller): Promise<Checkout | undefined> {
  if (caller.actor.assignment) return inPlaceCheckout(core, caller)
  const cwd = place.cwd ?? caller.cwd
  const here = cwd && existsSync(cwd) ? await findCheckout(cwd) : undefined
  if (place.project === undefined) return here
  const { project, checkout: byPath } = await findProject(core, place.project, cwd)
  const checkout =
    byPath ?? (here?.project.id === project.id ? here : core.localStore.get('project', project.id))
  if (checkout) return checkout
  throw new CrewError(
    'no-checkout',
    `This station knows no folder for ${project.name}. Give --project its path.`,
  )
}

export async function requireCheckout(core: Core, place: Place, caller: Caller): Promise<Checkout> {
  const checkout = await checkoutAt(core, place, caller)
  if (checkout) return checkout
  throw new CrewError(
    'no-repository',
    'This needs a git repository. Run it inside one, or give --project its path.',
  )
}

/** The project that a caller means. An assignment always gets its own project, whatever `place` says. */
export async function projectAt(core: Core, place: Place, caller: Caller): Promise<Project | undefined> {
  if (caller.actor.assignment) {
    const own = core.crew.assignments.get(caller.actor.assignment)
    return own?.code?.project ?? core.crew.channels.threadAnswered(own?.answers)?.project
  }
  if (place.project === undefined) return (await checkoutAt(core, place, caller))?.project
  return (await findProject(core, place.project, place.cwd ?? caller.cwd)).project
}

export async function listingAt(
  core: Core,
  input: Place & { allProjects: boolean; limit?: number | undefined },
  caller: Caller,
): Promise<Listing> {
  const { limit } = input
  if (input.allProjects) return { limit }
  const isHere = input.project === undefined && !caller.actor.assignment
  const here = isHere ? await checkoutAt(core, input, caller) : undefined
  const project = isHere ? here?.project : await projectAt(core, input, caller)
  if (!project) return { limit }
  const { firstId = project.id } = here ?? core.localStore.get('project', project.id) ?? {}
  return { limit, projects: [...new Set([project.id, firstId])] }
}

async function findProject(
  { crew, localStore }: Core,
  name: string,
  cwd = '/',
): Promise<{ project: Project; checkout?: Checkout }> {
  const checkouts = await localStore.all('project')
  const local = checkouts.map(({ project }) => project)
  const isSuperseded = ({ id }: Project) =>
    checkouts.some(({ firstId, project }) => firstId === id && project.id !== id)
  const advertised = crew.personas.all.flatMap(({ project }) => project ?? [])
  const known = [
    ...new Map([...crew.assignments.projects, ...advertised, ...local].map((p) => [p.id, p])).values(),
  ].filter((p) => !isSuperseded(p))
  const wanted = name.toLowerCase()
  const [project, ...others] = known.filter(
    (p) => p.name.toLowerCase() === wanted || (wanted.length >= 4 && p.id.startsWith(wanted)),
  )
  if (project && others.length === 0) return { project }

  const folder = resolve(cwd, name)
  const checkout = existsSync(folder) ? await findCheckout(folder) : undefined
  if (checkout) return { project: checkout.project, checkout }
  const label = (p: Project) => `${p.name} (${short(p.id)})`
  if (project) throw ambiguousName(name, [project, ...others].map(label))
  throw unknownName('project', name, known.map(label), 'Give the path of a git repository.')
}

/** Converts a path as the caller typed it to one relative to the project's root. */
export function pathIn(checkout: Checkout | undefined, typed: string): string {
  const path =
    checkout && isAbsolute(typed) ? relative(checkout.root, typed) : posix.join(checkout?.prefix ?? '', typed)
  return path.replace(/\/+$/, '')
}
