import { type Entry, inLogOrder } from '../../log/entry.ts'
import { kinds } from '../kernel/kinds.ts'
import { PendingSet } from '../kernel/pending-set.ts'
import type { Listing, RecordIndex } from '../kernel/record-index.ts'
import type { View } from '../kernel/view.ts'
import type { Roster } from '../members/roster.ts'
import { type Assignment, assignmentFrom } from './assignment.ts'

const events = [
  kinds.acceptance,
  kinds.release,
  kinds.codeWanted,
  kinds.codeSent,
  kinds.question,
  kinds.answer,
  kinds.ending,
  kinds.clearance,
  kinds.progress,
  kinds.reset,
  kinds.handover,
]

/** The id of the assignment that a record is about, if any. */
export function assignmentIdOf(entry: Entry): string | undefined {
  if (kinds.summons.of(entry)) return entry.id
  if (kinds.verdict.of(entry) || kinds.reportOpened.of(entry)) return entry.record.assignment || undefined
  return events.find(({ code }) => code === entry.record.kind)?.of(entry)?.assignment || undefined
}

/** Every assignment, computed from its records. The open ones are kept in memory. */
export class Assignments implements View {
  readonly reads = [kinds.summons, kinds.verdict, kinds.reportOpened, ...events]
  readonly #index: RecordIndex
  readonly #roster: Roster
  readonly #open = new Map<string, Assignment>()
  /**
   * Assignments that no record of their own has ended. This includes those that were ended by a station's
   * removal, because a removal can cease to count.
   */
  readonly #unended: PendingSet

  constructor(index: RecordIndex, roster: Roster) {
    this.#roster = roster
    this.#unended = new PendingSet(index.table, 'open')
    this.#index = index
  }

  async load(): Promise<void> {
    await this.#unended.load()
    this.recount([])
  }

  recount(entries: Entry[]): void {
    for (const entry of entries) this.refresh(entry)
    for (const id of this.#unended.pending) this.#track(id)
  }

  apply(entry: Entry): void {
    const id = assignmentIdOf(entry)
    if (!id) return
    // An agent reports its progress twice a turn, and only the latest matters.
    if (kinds.progress.of(entry)) this.#index.keepLatest(`progress/${id}`, entry.station, entry)
    else this.#index.addToGroup(`assignment/${id}`, entry)
    const summons = kinds.summons.of(entry)
    if (summons) {
      const project = summons.code?.project.id
      this.#index.addToProjectList('assignments', project, entry)
      this.#index.addToList(`summoned/${summons.persona}`, entry)
      if (summons.code) {
        this.#index.addToList(`shipped/${project}/${summons.host}/${entry.station}`, entry)
        this.#index.keepLatest('projects', summons.code.project.id, entry)
      }
    }
    this.#track(id)
  }

  /** An open assignment holds its entries in memory, so it is recomputed when one of them changes. */
  refresh(entry: Entry): void {
    const id = assignmentIdOf(entry)
    if (id) this.#track(id)
  }

  get(id: string): Assignment | undefined {
    return this.#open.get(id) ?? this.#afterRemovals(this.#fold(id))
  }

  /** The assignments that have not ended, oldest first. */
  get open(): Assignment[] {
    return [...this.#open.values()].sort((a, b) => inLogOrder(a.summons, b.summons))
  }

  openFor(persona: string, host: string): Assignment[] {
    return this.open.filter((assignment) => assignment.persona === persona && assignment.host === host)
  }

  /** An assignment, then the one whose persona summoned it, and so on up. */
  lineage(assignment: Assignment): Assignment[] {
    const parentId = assignment.summons.record.assignment
    const parent = parentId ? this.get(parentId) : undefined
    return parent?.host === assignment.summoner ? [assignment, ...this.lineage(parent)] : [assignment]
  }

  /** The assignments that this one follows up, oldest first, and then itself. */
  followUpChain(assignment: Assignment): Assignment[] {
    const earlier = assignment.continues ? this.get(assignment.continues) : undefined
    return earlier ? [...this.followUpChain(earlier), assignment] : [assignment]
  }

  /** The open assignments that were summoned from this one, directly or through others. */
  beneath(id: string): Assignment[] {
    return this.open.filter(
      (other) => other.id !== id && this.lineage(other).some((above) => above.id === id),
    )
  }

  async list(listing: Listing): Promise<Assignment[]> {
    const summonses = await this.#index.projectList('assignments', listing)
    return summonses.flatMap((entry) => this.get(entry.id) ?? [])
  }

  latestOf(persona: string, limit: number): Promise<Assignment[]> {
    return this.#latest(`summoned/${persona}`, limit)
  }

  /** The latest assignments whose code this host took from this summoner, and so is known to hold. */
  async heldBy(project: string, host: string, summoner: string, limit: number): Promise<Assignment[]> {
    const shipped = await this.#latest(`shipped/${project}/${host}/${summoner}`, limit * 8)
    return shipped.filter((assignment) => assignment.acceptance).slice(-limit)
  }

  /** Every project whose code has been sent with a summons. */
  get projects(): { id: string; name: string }[] {
    return kinds.summons
      .among(this.#index.latest('projects'))
      .flatMap(({ facts }) => facts.code?.project ?? [])
  }

  async #latest(list: string, limit: number): Promise<Assignment[]> {
    return (await this.#index.list(list, limit)).flatMap((id) => this.get(id) ?? [])
  }

  #fold(id: string): Assignment | undefined {
    const records = this.#index.group(`assignment/${id}`)
    const summons = records.find((entry) => entry.id === id)
    return summons && assignmentFrom(summons, [...records, ...this.#index.latest(`progress/${id}`)])
  }

  /**
   * Applies station removals. An assignment fails if its host has left. If its summoner has left, it is
   * refused, or released if it has already started.
   */
  #afterRemovals(assignment: Assignment | undefined): Assignment | undefined {
    if (!assignment || assignment.end) return assignment
    const [host, summoner] = [assignment.host, assignment.summoner].map((station) =>
      this.#roster.departureOf(station),
    )
    if (host) return { ...assignment, end: host, phase: 'failed' }
    if (!summoner) return assignment
    return assignment.acceptance
      ? { ...assignment, releaseAsked: 'abrupt' }
      : { ...assignment, end: summoner, phase: 'refused' }
  }

  #track(id: string): void {
    const folded = this.#fold(id)
    if (folded && !folded.end) this.#unended.add(id)
    else this.#unended.settle(id)
    const assignment = this.#afterRemovals(folded)
    if (assignment && !assignment.end) this.#open.set(id, assignment)
    else this.#open.delete(id)
  }
}
