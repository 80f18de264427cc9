import type { Entry } from '../../log/entry.ts'
import { type FactsOf, kinds, type TypedEntry } from '../kernel/kinds.ts'
import { operator } from '../kernel/names.ts'
import { PendingSet } from '../kernel/pending-set.ts'
import type { RecordIndex } from '../kernel/record-index.ts'
import type { View } from '../kernel/view.ts'

export type Proposal = TypedEntry<FactsOf<typeof kinds.proposal>>

function proposalAnsweredBy(entry: Entry): string | undefined {
  const answer = kinds.answer.of(entry)
  return answer?.assignment === '' ? answer.question : undefined
}

/** Changes that leads have asked for. Only the operator of the station that would change can answer. */
export class Proposals implements View {
  readonly reads = [kinds.proposal, kinds.answer]
  readonly #index: RecordIndex
  readonly #open: PendingSet

  constructor(index: RecordIndex) {
    this.#index = index
    this.#open = new PendingSet(index.table, 'proposed')
  }

  load(): Promise<void> {
    return this.#open.load()
  }

  apply(entry: Entry): void {
    const answered = proposalAnsweredBy(entry)
    if (answered) this.#index.addToGroup(`proposal/${answered}`, entry)
    this.#update(entry)
  }

  recount(entries: Entry[]): void {
    for (const entry of entries) this.#update(entry)
  }

  #update(entry: Entry): void {
    const answered = proposalAnsweredBy(entry)
    const [proposal] = kinds.proposal.among([(answered && this.#index.archive.entry(answered)) || entry])
    if (!proposal) return
    if (this.answerTo(proposal) === undefined) this.#open.add(proposal.entry.id)
    else this.#open.settle(proposal.entry.id)
  }

  get open(): Proposal[] {
    return kinds.proposal.among(this.#index.entries([...this.#open.pending]))
  }

  /** Whether a proposal was approved. Undefined until it is answered. */
  answerTo({ entry, facts }: Proposal): boolean | undefined {
    return kinds.answer
      .among(this.#index.group(`proposal/${entry.id}`))
      .find((answer) => answer.entry.station === facts.host && answer.entry.actor === operator)?.facts
      .approved
  }
}
