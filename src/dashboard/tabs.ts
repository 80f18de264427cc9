import type { Client } from '../client/connect.ts'
import type { Overview } from '../client/live.ts'
import { type AssignmentInfo, hostOf } from '../output/model/assignment.ts'
import { screenFeed } from './feeds.ts'
import { Pane } from './pane.ts'
import { Prompt } from './prompt.ts'

export interface Tab {
  assignment: AssignmentInfo
  pane: Pane
  /** Each tab has its own prompt, so that text begun for one agent never goes to another. */
  prompt: Prompt
  /** The client on which `awaitEnd` is already waiting for this assignment. */
  awaitedOn?: Client
}

/** A tab for each agent at work, and for whatever else is being watched. */
export class Tabs {
  all: Tab[] = []
  /** Undefined on the overview. */
  current: Tab | undefined

  /** The current tab's position, where the overview is 0. */
  get index(): number {
    return this.current ? this.all.indexOf(this.current) + 1 : 0
  }

  /** Adds and removes tabs to match the overview. An ended assignment keeps its tab while that is current. */
  update({ assignments, ended }: Overview): void {
    for (const assignment of assignments) if (assignment.runtime === 'agent') this.#tabFor(assignment)
    const known = new Map([...ended, ...assignments].map((one) => [one.id, one]))
    for (const tab of this.all) tab.assignment = known.get(tab.assignment.id) ?? tab.assignment
    const isKept = (tab: Tab) =>
      tab === this.current || assignments.some(({ id }) => id === tab.assignment.id)
    for (const tab of this.all) if (!isKept(tab)) tab.pane.close()
    this.all = this.all.filter(isKept)
  }

  /**
   * Waits for the current tab's assignment to end, since an overview lists only the last few to have ended.
   * Resolves with whether the tab was updated.
   */
  async awaitEnd(crew: Client): Promise<boolean> {
    const tab = this.current
    if (!tab || tab.assignment.ended || tab.awaitedOn === crew) return false
    tab.awaitedOn = crew
    const ended = await crew.wait({ id: tab.assignment.id }).catch(() => undefined)
    if (ended) tab.assignment = ended
    return ended !== undefined
  }

  open(assignment: AssignmentInfo): void {
    this.current = this.#tabFor(assignment)
  }

  select(index: number): void {
    if (index <= this.all.length) this.current = this.all[index - 1]
  }

  cycle(step: 1 | -1): void {
    const count = this.all.length + 1
    this.select((this.index + step + count) % count)
  }

  #tabFor(assignment: AssignmentInfo): Tab {
    const existing = this.all.find((tab) => tab.assignment.id === assignment.id)
    if (existing) return existing
    const pane = new Pane(hostOf(assignment), screenFeed(assignment.id))
    const tab = { assignment, pane, prompt: new Prompt() }
    this.all.push(tab)
    return tab
  }
}
