import { whyFull } from '../../crew/assignments/agent-cap.ts'
import { kinds, theStation } from '../../crew/kernel/kinds.ts'
import type { Core } from '../kernel/core.ts'
import { Chores } from '../kernel/reconciler.ts'
import { write } from '../kernel/write.ts'

/** Clears further agents for the pieces of work that are led from here. One station decides, so the cap cannot be raced. */
export class AgentCapService {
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
    const next = crew.assignments.open.find(
      ({ piece, awaitsClearance }) => awaitsClearance && piece.keeper === crew.self,
    )
    if (!next) return
    // One key, so that each decision counts the one before it.
    this.#chores.start('clearing', () => {
      const refusal = whyFull(crew, next.piece)
      return write(
        log,
        theStation,
        kinds.clearance,
        { assignment: next.id, granted: !refusal },
        { text: refusal },
      )
    })
  }
}
