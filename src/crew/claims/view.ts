import type { Entry } from '../../log/entry.ts'
import { type Actor, type FactsOf, kinds, type TypedEntry } from '../kernel/kinds.ts'
import { operator } from '../kernel/names.ts'
import { PendingSet } from '../kernel/pending-set.ts'
import type { RecordIndex } from '../kernel/record-index.ts'
import type { View } from '../kernel/view.ts'
import { firstOverlap } from './paths.ts'

export type Claim = TypedEntry<FactsOf<typeof kinds.claim>>

/** Identifies a claim's holder. Claims with the same holder may overlap. */
export const holderKey = (station: string, { name, assignment }: Actor, workflow = ''): string =>
  `${station}/${name}/${assignment}/${workflow}`

export const holderOf = ({ entry, facts }: Claim): string =>
  holderKey(entry.station, { name: entry.actor, assignment: entry.record.assignment }, facts.part?.work)

/** The first of these claims that conflicts with a new claim by `holder` on `paths`. */
export const rivalAmong = (
  claims: Claim[],
  holder: string,
  project: string,
  paths: string[],
): Claim | undefined =>
  claims.find(
    (claim) =>
      claim.facts.project.id === project &&
      holderOf(claim) !== holder &&
      firstOverlap(paths, claim.facts.paths),
  )

const claimIdOf = (entry: Entry) => (kinds.claim.of(entry) ? entry.id : kinds.unclaim.of(entry)?.claim)

/**
 * Who has claimed which files. A claim does not end by the clock alone: some station must record its expiry.
 */
export class Claims implements View {
  readonly reads = [kinds.claim, kinds.unclaim]
  readonly #index: RecordIndex
  readonly #open: PendingSet
  #resolved: { held: Claim[]; lost: { claim: Claim; to: Claim }[] } | undefined
  /** The claims held when `resolved` was last computed. They are known not to conflict with each other. */
  #heldBefore = new Set<string>()

  constructor(index: RecordIndex) {
    this.#index = index
    this.#open = new PendingSet(index.table, 'claimed')
  }

  load(): Promise<void> {
    return this.#open.load()
  }

  apply(entry: Entry): void {
    const id = claimIdOf(entry)
    if (id) this.#index.addToGroup(`claim/${id}`, entry)
    this.#update(entry)
  }

  recount(entries: Entry[]): void {
    for (const entry of entries) this.#update(entry)
  }

  #update(entry: Entry): void {
    const id = claimIdOf(entry)
    if (!id) return
    const records = this.#index.group(`claim/${id}`)
    const [claim] = kinds.claim.among(records)
    const isEnded = kinds.unclaim
      .among(records)
      .some(
        ({ entry: { station, actor, segment } }) =>
          claim &&
          (station === claim.entry.station || actor === operator || segment.time >= claim.facts.expires),
      )
    if (claim && !isEnded) this.#open.add(id)
    else this.#open.settle(id)
    this.#resolved = undefined
  }

  /** Of overlapping claims, the first in log order is held and the others are lost, on every station. */
  get resolved() {
    if (this.#resolved) return this.#resolved
    const held: Claim[] = []
    const newlyHeld: Claim[] = []
    const lost = []
    for (const claim of kinds.claim.among(this.#index.entries([...this.#open.pending]))) {
      const wasHeld = this.#heldBefore.has(claim.entry.id)
      const to = rivalAmong(
        wasHeld ? newlyHeld : held,
        holderOf(claim),
        claim.facts.project.id,
        claim.facts.paths,
      )
      if (to) lost.push({ claim, to })
      else held.push(claim)
      if (!to && !wasHeld) newlyHeld.push(claim)
    }
    this.#heldBefore = new Set(held.map(({ entry }) => entry.id))
    this.#resolved = { held, lost }
    return this.#resolved
  }
}
