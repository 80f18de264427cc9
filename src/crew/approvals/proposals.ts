import type { Entry } from '../../log/entry.ts'
import { type FactsOf, type Filed, kinds } from '../kernel/kinds.ts'
import { operator } from '../kernel/names.ts'
import { Backlog } from '../kernel/pending-set.ts'
import type { Files } from '../kernel/record-index.ts'

export type Proposal = Filed<FactsOf<typeof kinds.proposal>>

function proposalAnsweredBy(entry: Entry): string | undefined {
  const answer = kinds.answer.of(entry)
  return answer?.assignment === '' ? answer.question : undefined
}

/** Changes that leads have asked for. Only the operator of the station that would change can answer. */
export class Proposals {
  readonly #files: Files
  readonly #open: Backlog

  constructor(files: Files) {
    this.#files = files
    this.#open = new Backlog(files.table, 'proposed')
  }

  load(): Promise<void> {
    return this.#open.load()
  }

  apply(entry: Entry): void {
    const answered = proposalAnsweredBy(entry)
    if (answered) this.#files.file(`proposal/${answered}`, entry)
    this.touch(entry)
  }

  touch(entry: Entry): void {
    const answered = proposalAnsweredBy(entry)
    const [proposal] = kinds.proposal.among([(answered && this.#files.archive.entry(answered)) || entry])
    if (!proposal) return
    if (this.answerTo(proposal) === undefined) this.#open.add(proposal.entry.id)
    else this.#open.settle(proposal.entry.id)
  }

  get open(): Proposal[] {
    return kinds.proposal.among(this.#files.entries([...this.#open.pending]))
  }

  /** Whether it was approved. Undefined until it is answered. */
  answerTo({ entry, facts }: Proposal): boolean | undefined {
    return kinds.answer
      .among(this.#files.dossier(`proposal/${entry.id}`))
      .find((answer) => answer.entry.station === facts.host && answer.entry.actor === operator)?.facts
      .approved
  }
}
