import type { Entry } from '../../log/entry.ts'
import type { Verdict } from '../kernel/kinds.ts'
import { kinds } from '../kernel/kinds.ts'
import { operator } from '../kernel/names.ts'
import type { Listing, RecordIndex } from '../kernel/record-index.ts'
import type { View } from '../kernel/view.ts'

export interface VerdictGate {
  isOpen: boolean
  passes: Verdict[]
  rejects: Verdict[]
}

/** A verdict's author may withdraw it, and so may the operator who hosts that author. */
export const mayWithdraw = (station: string, actor: string, verdict: Entry): boolean =>
  station === verdict.station && (actor === verdict.actor || actor === operator)

/** Splits a verdict's text into its reason or blocking findings, and its non-blocking observations. */
export const wordsOf = ({ entry: { text }, facts: { observationsAt } }: Verdict) => ({
  reason: observationsAt === undefined ? text : text.slice(0, observationsAt).trimEnd(),
  observations: observationsAt === undefined ? '' : text.slice(observationsAt),
})

/** The verdicts on each tree or report, and whether they let it pass. */
export class Verdicts implements View {
  readonly reads = [kinds.verdict, kinds.withdrawal, kinds.ending]
  readonly #index: RecordIndex

  constructor(index: RecordIndex) {
    this.#index = index
  }

  apply(entry: Entry): void {
    const verdict = kinds.verdict.of(entry)
    if (verdict) this.#index.addToProjectList('verdicts', verdict.project?.id, entry)
    const subject = (verdict ?? kinds.withdrawal.of(entry))?.subject ?? kinds.ending.of(entry)?.change?.tree
    if (subject) this.#index.addToGroup(`subject/${subject}`, entry)
  }

  /** The latest verdicts that have not been withdrawn, oldest first. */
  async list({ projects, limit = Number.POSITIVE_INFINITY }: Listing): Promise<Verdict[]> {
    // Withdrawn verdicts stay in the ordered list, so it may have to be read further back to fill the limit.
    for (let reach = limit; ; reach *= 2) {
      const verdicts = kinds.verdict.among(
        await this.#index.projectList('verdicts', { projects, limit: reach }),
      )
      const subjects = new Set(verdicts.map(({ facts }) => facts.subject))
      const ids = new Set([...subjects].flatMap((subject) => this.on(subject)).map(({ entry }) => entry.id))
      const standing = verdicts.filter(({ entry }) => ids.has(entry.id))
      if (standing.length >= limit || verdicts.length < reach) return standing.slice(-limit)
    }
  }

  /** The verdicts on a tree or a report that have not been withdrawn. */
  on(subject: string): Verdict[] {
    const records = this.records(subject)
    const withdrawals = kinds.withdrawal.among(records)
    const isWithdrawn = (verdict: Entry) =>
      withdrawals.some(
        ({ entry, facts }) =>
          facts.verdict === verdict.id && mayWithdraw(entry.station, entry.actor, verdict),
      )
    return kinds.verdict.among(records).filter(({ entry }) => !isWithdrawn(entry))
  }

  /** Every verdict on a subject, and every withdrawal. */
  records(subject: string): Entry[] {
    return this.#index.group(`subject/${subject}`).filter((entry) => !kinds.ending.of(entry))
  }

  /** Whether a persona, on any of its hosts, made this tree or wrote this report. */
  isOwnWork(persona: string, subject: string): boolean {
    if (persona === operator) return false
    const report = this.#index.archive.entry(subject)
    if (kinds.reportOpened.of(report)) return report?.actor === persona
    return kinds.ending
      .among(this.#index.group(`subject/${subject}`))
      .some(({ entry }) => entry.actor === persona)
  }

  /** One REJECT outweighs any number of PASSes, and no persona passes its own work. */
  gate(subject: string): VerdictGate {
    const verdicts = this.on(subject)
    const rejects = verdicts.filter(({ facts }) => !facts.pass)
    const passes = verdicts.filter(({ entry, facts }) => facts.pass && !this.isOwnWork(entry.actor, subject))
    return { isOpen: passes.length > 0 && rejects.length === 0, passes, rejects }
  }
}
