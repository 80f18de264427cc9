import { whyFull } from '../../crew/assignments/agent-cap.ts'
import { kinds, theStation } from '../../crew/kernel/kinds.ts'
import { short } from '../../crew/kernel/quoting.ts'
import type { Core } from '../kernel/core.ts'
import type { ReconcilerDeps } from '../kernel/reconciler.ts'
import { Reconciler } from '../kernel/reconciler.ts'
import { write } from '../kernel/write.ts'

type AgentCapDeps = ReconcilerDeps & Pick<Core, 'crew' | 'log'>

/**
 * Grants or refuses each further agent in the budget groups whose `keeper` is this station. One station
 * decides for each group, so concurrent summonses cannot exceed the cap.
 */
export class AgentCapService {
  readonly #core: AgentCapDeps
  readonly #reconciler: Reconciler

  constructor(core: AgentCapDeps) {
    this.#core = core
    this.#reconciler = new Reconciler(core, 'check the cap on agents', () => this.#plan())
    core.crew.on('records', this.#reconciler.wake)
  }

  stop(): Promise<void> {
    return this.#reconciler.stop()
  }

  #plan(): void {
    const { crew, log } = this.#core
    const next = crew.assignments.open.find(
      ({ piece, awaitsClearance }) => awaitsClearance && piece.keeper === crew.self,
    )
    if (!next) return
    this.#reconciler.want({
      // All decisions share one key, so they run one at a time and each counts the one before it.
      key: 'clearance',
      description: `decide whether assignment ${short(next.id)} may start`,
      run() {
        const refusal = whyFull(crew, next.piece)
        return write(
          log,
          theStation,
          kinds.clearance,
          { assignment: next.id, granted: !refusal },
          { text: refusal },
        )
      },
    })
  }
}
