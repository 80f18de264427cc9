import { existsSync } from 'node:fs'
import { isAbsolute, posix, relative, resolve } from 'node:path'
import { CrewError } from '../../base/errors.ts'
import { ambiguousName, unknownName } from '../../crew/kernel/names.ts'
import type { Listing } from '../../crew/kernel/record-index.ts'
import { type Checkout, findCheckout, type Project } from '../../host/code/index.ts'
import { isInPlace } from '../hosting/workplace.ts'
import type { Caller } from '../kernel/operation.ts'
import type { Station } from '../server/start-services.ts'

export interface Place {
  cwd?: string | undefined
  project?: string | undefined
}

/** The operator's checkout, for a lead that is reading it. */
export function deskOf({ crew, notes }: Station, { actor }: Caller): Checkout | undefined {
  const own = crew.assignments.get(actor.assignment)
  return own && isInPlace(own) ? notes.get('checkout', own.id) : undefined
}

/** The repository that a caller means: the one named by folder, name or id, or else the one it stands in. */
export async function checkoutAt(
  station: Station,
  place: Place,
  caller: Caller,
): Promise<Checkout | undefined> {
  if (caller.actor.assignment) return deskOf(station, caller)
  const cwd = place.cwd ?? caller.cwd
  const here = cwd && existsSync(cwd) ? await findCheckout(cwd) : undefined
  if (place.project === undefined) return here
  const { project, checkout: byPath } = await named(station, place.project, cwd)
  const checkout =
    byPath ?? (here?.project.id === project.id ? here : station.notes.get('project', project.id))
  if (checkout) return checkout
  throw new CrewError(
    'no-checkout',
    `This station knows no folder for ${project.name}. Give --project its path.`,
  )
}

export async function requireCheckout(station: Station, place: Place, caller: Caller): Promise<Checkout> {
  const checkout = await checkoutAt(station, place, caller)
  if (checkout) return checkout
  throw new CrewError(
    'no-repository',
    'This needs a git repository. Run it inside one, or give --project its path.',
  )
}

/** A persona's project is always its assignment's, wherever it says it stands. */
export async function projectAt(
  station: Station,
  place: Place,
  caller: Caller,
): Promise<Project | undefined> {
  if (caller.actor.assignment) {
    const own = station.crew.assignments.get(caller.actor.assignment)
    return own?.code?.project ?? station.crew.channels.calling(own?.answers)?.project
  }
  if (place.project === undefined) return (await checkoutAt(station, place, caller))?.project
  return (await named(station, place.project, place.cwd ?? caller.cwd)).project
}

export async function listingAt(
  station: Station,
  input: Place & { allProjects: boolean; limit?: number | undefined },
  caller: Caller,
): Promise<Listing> {
  const { limit } = input
  if (input.allProjects) return { limit }
  const isHere = input.project === undefined && !caller.actor.assignment
  const here = isHere ? await checkoutAt(station, input, caller) : undefined
  const project = isHere ? here?.project : await projectAt(station, input, caller)
  if (!project) return { limit }
  const { firstId = project.id } = here ?? station.notes.get('project', project.id) ?? {}
  return { limit, projects: [...new Set([project.id, firstId])] }
}

async function named(
  { crew, notes }: Station,
  name: string,
  cwd = '/',
): Promise<{ project: Project; checkout?: Checkout }> {
  const checkouts = await notes.all('project')
  const local = checkouts.map(({ project }) => project)
  const isOutgrown = ({ id }: Project) =>
    checkouts.some(({ firstId, project }) => firstId === id && project.id !== id)
  const advertised = crew.personas.all.flatMap(({ project }) => project ?? [])
  const known = [
    ...new Map([...crew.assignments.projects, ...advertised, ...local].map((p) => [p.id, p])).values(),
  ].filter((p) => !isOutgrown(p))
  const wanted = name.toLowerCase()
  const [project, ...others] = known.filter(
    (p) => p.name.toLowerCase() === wanted || (wanted.length >= 4 && p.id.startsWith(wanted)),
  )
  if (project && others.length === 0) return { project }

  const folder = resolve(cwd, name)
  const checkout = existsSync(folder) ? await findCheckout(folder) : undefined
  if (checkout) return { project: checkout.project, checkout }
  const label = (p: Project) => `${p.name} (${p.id.slice(0, 8)})`
  if (project) throw ambiguousName(name, [project, ...others].map(label))
  throw unknownName('project', name, known.map(label), 'Give the path of a git repository.')
}

/** A path as typed, from the top of the project. */
export function pathIn(checkout: Checkout | undefined, typed: string): string {
  const path =
    checkout && isAbsolute(typed) ? relative(checkout.root, typed) : posix.join(checkout?.prefix ?? '', typed)
  return path.replace(/\/+$/, '')
}
