import type { Claim } from '../../crew/claims/view.ts'
import { kinds, theStation } from '../../crew/kernel/kinds.ts'
import { short } from '../../crew/kernel/quoting.ts'
import { describeHolder } from '../../crew/workflow/plan.ts'
import type { Core } from '../kernel/core.ts'
import { modelBehind, notify, thisOperator } from '../kernel/notices.ts'
import { Chores } from '../kernel/reconciler.ts'
import { write } from '../kernel/write.ts'

export const endClaim = ({ log }: Core, { entry }: Claim) =>
  write(log, theStation, kinds.unclaim, { claim: entry.id })

/** Ends claims whose time or assignment is over, and tells this station's holders when they have lost one. */
export class ClaimExpiryService {
  readonly #core: Core
  readonly #chores: Chores

  constructor(core: Core) {
    this.#core = core
    this.#chores = new Chores(core.say, () => this.#consider())
    core.crew.on('records', () => this.#consider())
    this.#consider()
  }

  stop(): Promise<void> {
    return this.#chores.stop()
  }

  #consider(): void {
    const core = this.#core
    const { crew } = core
    const { held, lost } = crew.claims.resolved
    const deadlines: number[] = []
    for (const claim of held) {
      const { id, station, record } = claim.entry
      const { expires } = claim.facts
      const isOrphaned =
        station === crew.self && record.assignment && crew.assignments.get(record.assignment)?.end
      if (expires <= Date.now() || isOrphaned) this.#chores.start(id, () => endClaim(core, claim))
      else deadlines.push(expires)
    }
    for (const { claim, to } of lost) {
      if (claim.entry.station === crew.self && to.facts.expires > Date.now())
        this.#chores.start(claim.entry.id, () => this.#concede(claim, to))
    }
    this.#chores.wakeBy(deadlines)
  }

  async #concede(claim: Claim, to: Claim): Promise<void> {
    const { crew } = this.#core
    const maker = crew.archive.entry(claim.facts.part?.work ?? claim.entry.id)
    const text = `Claim ${short(claim.entry.id)} of ${describeHolder(crew, claim)} is lost: ${describeHolder(crew, to)} had claimed some of its files first, in claim ${short(to.entry.id)}.`
    await notify(this.#core, claim.entry.id, (maker && modelBehind(crew, maker)) ?? thisOperator(crew), text)
    await endClaim(this.#core, claim)
  }
}
