import { limits } from '../../base/limits.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { maskCredentials } from '../../crew/kernel/masking.ts'
import { short } from '../../crew/kernel/quoting.ts'
import type { WithScreens } from '../assignments/screens.ts'
import type { Core } from '../kernel/core.ts'
import { ReportWriter } from '../reports/writer.ts'
import { actorOf } from './endings.ts'

/** Writes an agent's output to its screen, and keeps the end of it in case the agent never finishes. */
export class Transcript {
  readonly #core: Core & WithScreens
  readonly #assignment: Assignment
  #recent = ''

  constructor(core: Core & WithScreens, assignment: Assignment) {
    this.#core = core
    this.#assignment = assignment
  }

  write(chunk: Uint8Array): void {
    this.#core.screens.open(this.#assignment.id).write(chunk)
    this.#recent += Buffer.from(chunk).toString()
    if (this.#recent.length > 4 * limits.excerptBytes)
      this.#recent = this.#recent.slice(-2 * limits.excerptBytes)
  }

  /**
   * The end of the output. It is masked before it is cut, since half a credential would not be recognised.
   */
  last(length: number): string {
    return maskCredentials(this.#recent).slice(-length)
  }

  /** If the agent has written no report, saves its last output as a report that is marked as cut short. */
  async keepPartial(): Promise<void> {
    if (this.#core.crew.assignments.get(this.#assignment.id)?.report || !this.#recent.trim()) return
    await writeOwnReport(this.#core, this.#assignment, `${this.last(limits.excerptBytes).trim()}\n`, true)
  }
}

export async function writeOwnReport(
  core: Core,
  assignment: Assignment,
  text: string,
  cutShort = false,
): Promise<void> {
  const report = await ReportWriter.open(core, actorOf(assignment), `assignment ${short(assignment.id)}`)
  report.write(Buffer.from(text))
  await report.close({ cutShort })
}
