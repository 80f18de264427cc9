import type { Client } from '../client/connect.ts'
import type { Overview } from '../client/live.ts'
import { type AssignmentInfo, hostOf } from '../output/model/assignment.ts'
import { screenFeed } from './feeds.ts'
import { Pane } from './pane.ts'
import { Prompt } from './prompt.ts'

export interface Tab {
  assignment: AssignmentInfo
  pane: Pane
  /** Its own, so that words begun for one agent never go to another. */
  prompt: Prompt
  /** The connection on which its end is awaited. */
  awaitedOn?: Client
}

/** A tab for each agent at work, and for whatever else is being watched. */
export class Tabs {
  all: Tab[] = []
  /** Undefined on the overview. */
  current: Tab | undefined

  /** The overview is 0. */
  get index(): number {
    return this.current ? this.all.indexOf(this.current) + 1 : 0
  }

  /** The tab of an assignment that has ended stays for as long as it is being looked at. */
  update({ assignments, ended }: Overview): void {
    for (const assignment of assignments) if (assignment.runtime === 'agent') this.#tabFor(assignment)
    const known = new Map([...ended, ...assignments].map((one) => [one.id, one]))
    for (const tab of this.all) tab.assignment = known.get(tab.assignment.id) ?? tab.assignment
    const isKept = (tab: Tab) =>
      tab === this.current || assignments.some(({ id }) => id === tab.assignment.id)
    for (const tab of this.all) if (!isKept(tab)) tab.pane.close()
    this.all = this.all.filter(isKept)
  }

  /** An overview lists only the last few endings, so the current tab asks for its own. True once that has come. */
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
