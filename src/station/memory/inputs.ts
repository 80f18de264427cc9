import { z } from 'zod'
import type { Crew } from '../../crew/kernel/crew.ts'
import { everyone, unknownName } from '../../crew/kernel/names.ts'

export const priority = z.int().min(1, 'must be from 1 to 10').max(10, 'must be from 1 to 10')

/**
 * Memory belongs to a name, on whichever stations it is hosted, so a station in the address is ignored. "all"
 * is the crew.
 */
export const persona = z.string().transform((address) => address.trim().toLowerCase().replace(/@.*/, ''))

export function requireKnown(crew: Crew, wanted: string): void {
  const names = crew.personas.everAdvertised.map((known) => known.name)
  if (wanted !== everyone && !names.includes(wanted))
    throw unknownName('persona', wanted, names, 'Define one with `crewmesh persona add`.')
}
