import type { Entry } from '../../log/entry.ts'
import type { Crew } from '../kernel/crew.ts'
import { type FactsOf, kinds } from '../kernel/kinds.ts'
import type { RecordIndex } from '../kernel/record-index.ts'
import type { View } from '../kernel/view.ts'
import type { Roster } from '../members/roster.ts'

export type Advert = FactsOf<typeof kinds.persona>
export type Persona = Advert & { station: string }

/** The personas that each station advertises. */
export class Personas implements View {
  readonly reads = [kinds.persona]
  readonly #index: RecordIndex
  readonly #roster: Roster
  #known: Persona[] | undefined

  constructor(index: RecordIndex, roster: Roster) {
    this.#roster = roster
    this.#index = index
  }

  apply(entry: Entry): void {
    const advert = kinds.persona.of(entry)
    if (!advert) return
    this.#index.keepLatest('personas', `${advert.name}@${entry.station}`, entry)
    this.#known = undefined
  }

  recount(): void {
    this.#known = undefined
  }

  get all(): Persona[] {
    return this.everAdvertised.filter((persona) => !persona.removed)
  }

  /** Includes removed personas, because their memory outlives them. */
  get everAdvertised(): Persona[] {
    this.#known ??= kinds.persona.among(this.#index.latest('personas')).map(({ entry, facts }) => ({
      ...facts,
      station: entry.station,
      removed: facts.removed || this.#roster.isOut(entry.station),
    }))
    return this.#known
  }

  on(station: string): Persona[] {
    return this.all.filter((persona) => persona.station === station)
  }
}

export const serves = (persona: Pick<Advert, 'project'>, project: string | undefined): boolean =>
  !persona.project || !project || persona.project.id === project

export const allows = (persona: Pick<Persona, 'station' | 'allowed'>, station: string): boolean =>
  station === persona.station || persona.allowed.includes(station)

export const advertOf = (crew: Crew, name: string, station: string): Persona | undefined =>
  crew.personas.everAdvertised.find((persona) => persona.name === name && persona.station === station)
