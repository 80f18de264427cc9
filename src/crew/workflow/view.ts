import type { Entry } from '../../log/entry.ts'
import { kinds } from '../kernel/kinds.ts'
import { Backlog } from '../kernel/pending-set.ts'
import type { Files, Listing } from '../kernel/record-index.ts'

/** Files the records of tasks and plans. */
export class Works {
  /** Those that were made on this station, and that may need something of it. */
  readonly led: Backlog
  readonly #files: Files
  readonly #self: string

  constructor(files: Files, self: string) {
    this.#files = files
    this.#self = self
    this.led = new Backlog(files.table, 'led')
  }

  apply(entry: Entry): void {
    const [task, plan, step] = [kinds.task.of(entry), kinds.plan.of(entry), kinds.step.of(entry)]
    if (task || plan) {
      this.#files.shelveByProject(task ? 'tasks' : 'plans', (task ?? plan)?.project?.id, entry)
      if (entry.station === this.#self) this.led.add(entry.id)
    }
    const work = (step ?? kinds.summons.of(entry)?.part)?.work
    if (work) this.#files.file(`work/${work}`, entry)
    // So that a verdict that comes after the end is noticed.
    if (step?.snapshot) this.#files.file(`tree/${step.snapshot.tree}`, entry)
    this.touch(entry)
  }

  touch(entry: Entry): void {
    const work = (kinds.step.of(entry) ?? kinds.summons.of(entry)?.part)?.work
    if (work) this.#wake(work)
    const judged = kinds.verdict.of(entry)?.subject
    for (const { id } of judged ? this.withTree(judged) : []) this.#wake(id)
  }

  /** The tasks and plans whose code has at some time been this tree. */
  withTree(tree: string): Entry[] {
    const steps = kinds.step.among(this.#files.dossier(`tree/${tree}`))
    return this.#files.entries([...new Set(steps.map(({ facts }) => facts.work))])
  }

  /** Its steps and summonses, in log order. */
  records(work: string): Entry[] {
    return this.#files.dossier(`work/${work}`)
  }

  list(shelf: 'tasks' | 'plans', listing: Listing): Promise<Entry[]> {
    return this.#files.shelfOfProject(shelf, listing)
  }

  #wake(work: string): void {
    if (this.#files.archive.entry(work)?.station === this.#self) this.led.add(work)
  }
}
