import { messageOf } from '../../base/errors.ts'
import { Outcome } from '../../base/generated/records.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { kinds, theOperator, theStation } from '../../crew/kernel/kinds.ts'
import { short } from '../../crew/kernel/quoting.ts'
import type { Core } from '../kernel/core.ts'
import { Reconciler } from '../kernel/reconciler.ts'
import { write } from '../kernel/write.ts'
import { packSnapshot } from './pack-code.ts'

/**
 * Follows up this station's summonses. It expires those that are not accepted in time, resends the code in
 * full when a host asks, and releases those whose parent was released.
 */
export class SummonsExpiryService {
  readonly #core: Core
  readonly #reconciler: Reconciler

  constructor(core: Core) {
    this.#core = core
    this.#reconciler = new Reconciler(core, "look after this station's summonses", () => this.#plan())
    core.crew.on('records', this.#reconciler.wake)
  }

  stop(): Promise<void> {
    return this.#reconciler.stop()
  }

  #plan(): void {
    const { crew } = this.#core
    for (const assignment of crew.assignments.open) {
      if (assignment.summoner !== crew.self) continue
      this.#passOnRelease(assignment)
      if (!assignment.acceptance) this.#awaitAcceptance(assignment)
    }
  }

  #awaitAcceptance(assignment: Assignment): void {
    const { crew, log, environment } = this.#core
    const { id, expires, host, fullCode } = assignment
    if (expires <= environment.now()) {
      const facts = { assignment: id, outcome: Outcome.EXPIRED, change: undefined }
      const text = `${crew.roster.nameOf(host)} did not take it up in time.`
      this.#reconciler.want({
        key: id,
        description: `expire summons ${short(id)}`,
        run: () => write(log, theOperator, kinds.ending, facts, { text }),
      })
      return
    }
    this.#reconciler.wakeAt(expires)
    if (fullCode === 'wanted')
      this.#reconciler.want({
        key: id,
        description: `send the code for assignment ${short(id)} again`,
        run: () => this.#sendInFull(assignment),
      })
  }

  /** Releases an assignment whose parent was released by a station that had not heard of this one yet. */
  #passOnRelease(assignment: Assignment): void {
    const { crew, log } = this.#core
    const asked = crew.assignments.lineage(assignment).find(({ releaseAsked }) => releaseAsked)?.releaseAsked
    if (!asked || assignment.releaseAsked) return
    const { id } = assignment
    this.#reconciler.want({
      key: id,
      description: `release assignment ${short(id)}`,
      run: () => write(log, theStation, kinds.release, { assignment: id, abrupt: asked === 'abrupt' }),
    })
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
