import { isDeepStrictEqual } from 'node:util'
import { kinds, theOperator } from '../../crew/kernel/kinds.ts'
import { leadRole } from '../../crew/personas/leads.ts'
import type { Advert } from '../../crew/personas/personas.ts'
import type { Definition } from '../../host/definitions.ts'
import type { Core } from '../kernel/core.ts'
import type { WithDefinitions } from '../kernel/definitions.ts'
import type { WithGuests } from '../kernel/guests.ts'
import { write } from '../kernel/write.ts'

function advertOf({ name, role, owns, slots, allowed, asks, project, runtime }: Definition): Advert {
  return {
    name,
    removed: false,
    role,
    owns,
    slots,
    allowed,
    asks,
    project,
    runtime: runtime.kind,
    family: runtime.family,
  }
}

const guestAdvert = (name: string, allowed: string[]): Advert => ({
  name,
  removed: false,
  role: leadRole,
  owns: [],
  slots: 1,
  allowed,
  asks: false,
  project: undefined,
  runtime: 'guest',
  family: '',
})

/** Writes the records that bring this station's adverts up to date with its personas and guests. */
export async function advertise({
  crew,
  log,
  definitions,
  guests,
}: Core & WithDefinitions & WithGuests): Promise<void> {
  if (crew.roster.isOut(crew.self)) return
  const advertised = crew.personas.on(crew.self).map(({ station: _, ...advert }) => advert)
  const members = crew.roster.members.map(({ id }) => id)
  const wanted = [
    ...definitions.all.map(advertOf),
    ...[...guests.keys()].map((name) => guestAdvert(name, members)),
  ]
  const changed = wanted.filter((advert) => !advertised.some((old) => isDeepStrictEqual(old, advert)))
  const removed = advertised
    .filter(({ name }) => !wanted.some((advert) => advert.name === name))
    .map((advert) => ({ ...advert, removed: true }))
  await Promise.all([...changed, ...removed].map((advert) => write(log, theOperator, kinds.persona, advert)))
}
