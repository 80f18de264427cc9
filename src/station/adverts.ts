import { isDeepStrictEqual } from 'node:util'
import { kinds } from '../crew/kinds.ts'
import type { Advert } from '../crew/personas.ts'
import type { Definition } from '../host/definitions.ts'
import type { Parts } from './parts.ts'

function advertOf({ name, role, owns, slots, allowed, asks, project, runtime }: Definition): Advert {
  return { name, removed: false, role, owns, slots, allowed, asks, project, runtime: runtime.kind }
}

/** Makes what the crew is told of this station's personas match their definitions. */
export async function advertise({ crew, log, definitions }: Parts): Promise<void> {
  const advertised = crew.personas.on(crew.self).map(({ station: _, ...advert }) => advert)
  const changed = definitions.all
    .map(advertOf)
    .filter((advert) => !advertised.some((old) => isDeepStrictEqual(old, advert)))
  const removed = advertised
    .filter(({ name }) => !definitions.get(name))
    .map((advert) => ({ ...advert, removed: true }))
  await Promise.all([...changed, ...removed].map((advert) => log.append(kinds.persona.draft(advert))))
}
