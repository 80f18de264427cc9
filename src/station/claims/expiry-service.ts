import type { Claim } from '../../crew/claims/view.ts'
import { kinds, theStation } from '../../crew/kernel/kinds.ts'
import { short } from '../../crew/kernel/quoting.ts'
import { describeHolder } from '../../crew/workflow/plan.ts'
import type { Core } from '../kernel/core.ts'
import { authorToNotify, notify, thisOperator } from '../kernel/notices.ts'
import { Reconciler } from '../kernel/reconciler.ts'
import { write } from '../kernel/write.ts'

export const endClaim = ({ log }: Core, { entry }: Claim) =>
  write(log, theStation, kinds.unclaim, { claim: entry.id })

/** Ends claims that have expired or outlived their assignment, and tells local holders of a lost claim. */
export class ClaimExpiryService {
  readonly #core: Core
  readonly #reconciler: Reconciler

  constructor(core: Core) {
    this.#core = core
    this.#reconciler = new Reconciler(core, 'look after claims', () => this.#plan())
    core.crew.on('records', this.#reconciler.wake)
  }

  stop(): Promise<void> {
    return this.#reconciler.stop()
  }

  #plan(): void {
    const { crew, environment } = this.#core
    const { held, lost } = crew.claims.resolved
    const end = ({ entry: { id } }: Claim, run: () => Promise<unknown>) =>
      this.#reconciler.want({ key: id, description: `end claim ${short(id)}`, run })
    for (const claim of held) {
      const { station, record } = claim.entry
      const { expires } = claim.facts
      const isOrphaned =
        station === crew.self && record.assignment && crew.assignments.get(record.assignment)?.end
      if (expires <= environment.now() || isOrphaned) end(claim, () => endClaim(this.#core, claim))
      else this.#reconciler.wakeAt(expires)
    }
    for (const { claim, to } of lost)
      if (claim.entry.station === crew.self && to.facts.expires > environment.now())
        end(claim, () => this.#concede(claim, to))
  }

  async #concede(claim: Claim, to: Claim): Promise<void> {
    const { crew } = this.#core
    const maker = crew.archive.entry(claim.facts.part?.work ?? claim.entry.id)
    const text = `Claim ${short(claim.entry.id)} of ${describeHolder(crew, claim)} is lost: ${describeHolder(crew, to)} had claimed some of its files first, in claim ${short(to.entry.id)}.`
    await notify(
      this.#core,
      claim.entry.id,
      (maker && authorToNotify(crew, maker)) ?? thisOperator(crew),
      text,
    )
    await endClaim(this.#core, claim)
  }
}
