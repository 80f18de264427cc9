import type { Entry } from '../../log/entry.ts'
import { kinds } from '../kernel/kinds.ts'
import { PendingSet } from '../kernel/pending-set.ts'
import type { Listing, RecordIndex } from '../kernel/record-index.ts'
import type { View } from '../kernel/view.ts'

/** Indexes the records of workflows, which are tasks and plans. */
export class Workflows implements View {
  readonly reads = [kinds.task, kinds.plan, kinds.step, kinds.summons, kinds.verdict]
  /** The workflows that were created on this station, and that may need it to act. */
  readonly driven: PendingSet
  readonly #index: RecordIndex
  readonly #self: string

  constructor(index: RecordIndex, self: string) {
    this.#index = index
    this.#self = self
    this.driven = new PendingSet(index.table, 'led')
  }

  load(): Promise<void> {
    return this.driven.load()
  }

  apply(entry: Entry): void {
    const [task, plan, step] = [kinds.task.of(entry), kinds.plan.of(entry), kinds.step.of(entry)]
    if (task || plan) {
      this.#index.addToProjectList(task ? 'tasks' : 'plans', (task ?? plan)?.project?.id, entry)
      if (entry.station === this.#self) this.driven.add(entry.id)
    }
    const workflow = (step ?? kinds.summons.of(entry)?.part)?.work
    if (workflow) this.#index.addToGroup(`work/${workflow}`, entry)
    // Steps are indexed by tree, so that a verdict that arrives after a workflow has ended still wakes it.
    if (step?.snapshot) this.#index.addToGroup(`tree/${step.snapshot.tree}`, entry)
    this.#wakeAffected(entry)
  }

  recount(entries: Entry[]): void {
    for (const entry of entries) this.#wakeAffected(entry)
  }

  #wakeAffected(entry: Entry): void {
    const workflow = (kinds.step.of(entry) ?? kinds.summons.of(entry)?.part)?.work
    if (workflow) this.#wake(workflow)
    const judged = kinds.verdict.of(entry)?.subject
    for (const { id } of judged ? this.withTree(judged) : []) this.#wake(id)
  }

  /** The workflows whose code has at some time been this tree. */
  withTree(tree: string): Entry[] {
    const steps = kinds.step.among(this.#index.group(`tree/${tree}`))
    return this.#index.entries([...new Set(steps.map(({ facts }) => facts.work))])
  }

  /** A workflow's steps and summonses, in log order. */
  records(workflow: string): Entry[] {
    return this.#index.group(`work/${workflow}`)
  }

  list(list: 'tasks' | 'plans', listing: Listing): Promise<Entry[]> {
    return this.#index.projectList(list, listing)
  }

  #wake(workflow: string): void {
    if (this.#index.archive.entry(workflow)?.station === this.#self) this.driven.add(workflow)
  }
}
