import { messageOf } from '../../base/errors.ts'
import { Outcome } from '../../base/generated/records.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { kinds, theOperator, theStation } from '../../crew/kernel/kinds.ts'
import type { Core } from '../kernel/core.ts'
import { Chores } from '../kernel/reconciler.ts'
import { write } from '../kernel/write.ts'

import { packSnapshot } from './pack-code.ts'

/** Looks after this station's summonses: expires them, sends in full what a host lacks, and passes releases down. */
export class SummonsExpiryService {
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
    const { crew, log } = this.#core
    const own = crew.assignments.open.filter(({ summoner }) => summoner === crew.self)
    for (const assignment of own) this.#passOnRelease(assignment)
    const waiting = own.filter(({ acceptance }) => !acceptance)
    const deadlines: number[] = []
    for (const assignment of waiting) {
      const { id, expires, host } = assignment
      if (expires > Date.now()) {
        deadlines.push(expires)
        if (assignment.fullCode === 'wanted') this.#chores.start(id, () => this.#sendInFull(assignment))
        continue
      }
      const ending = { assignment: id, outcome: Outcome.EXPIRED, change: undefined }
      const reason = `${crew.roster.nameOf(host)} did not take it up in time.`
      this.#chores.start(id, () => write(log, theOperator, kinds.ending, ending, { text: reason }))
    }
    this.#chores.wakeBy(deadlines)
  }

  /** Whoever released the work above it may not have known of this one yet. */
  #passOnRelease(assignment: Assignment): void {
    const { crew, log } = this.#core
    const asked = crew.assignments.lineage(assignment).find(({ releaseAsked }) => releaseAsked)?.releaseAsked
    if (!asked || assignment.releaseAsked) return
    const facts = { assignment: assignment.id, abrupt: asked === 'abrupt' }
    this.#chores.start(assignment.id, () => write(log, theStation, kinds.release, facts))
  }

  async #sendInFull({ id: assignment, code }: Assignment): Promise<void> {
    if (!code) throw new Error('code was asked for where none was sent')
    const { log } = this.#core
    await packSnapshot(this.#core, code.project, code.snapshot, []).then(
      (pack) => write(log, theOperator, kinds.codeSent, { assignment, pack }),
      (error) => {
        const text = `The code could not be sent again: ${messageOf(error)}`
        return write(log, theStation, kinds.release, { assignment, abrupt: true }, { text })
      },
    )
  }
}
