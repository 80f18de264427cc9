import { type Entry, inLogOrder } from '../../log/entry.ts'
import type { Assignment } from '../assignments/assignment.ts'
import type { Crew } from '../kernel/crew.ts'
import { type FactsOf, kinds, type TypedEntry } from '../kernel/kinds.ts'
import { operator, reservedNames, stationItself } from '../kernel/names.ts'
import { writesAsLead } from '../personas/leads.ts'

export type Step = TypedEntry<FactsOf<typeof kinds.step>>
export type Snapshot = NonNullable<Step['facts']['snapshot']>
export type Author = Pick<Entry, 'station' | 'actor'> & { record: { assignment: string } }

/**
 * `home` is the station where the workflow was created, and `designer` a persona that it summoned to design.
 */
type Rank = 'person' | 'lead' | 'designer' | 'home'

/** Who may perform each act. Every station ignores a step by anyone else. */
const ranksFor = {
  triage: ['person', 'lead'],
  research: ['person', 'lead'],
  design: ['person', 'lead', 'designer'],
  retry: ['person', 'lead'],
  cancel: ['person', 'lead'],
  synthesis: ['person', 'lead'],
  approve: ['person'],
  waive: ['person'],
  hold: ['person'],
  resume: ['person'],
  ship: ['person'],
  candidate: ['home'],
  merge: ['home'],
  collect: ['home'],
  conflict: ['home'],
  stuck: ['home'],
  report: ['home'],
} satisfies Record<string, Rank[]>

export type Act = keyof typeof ranksFor

export const isPerson = ({ actor }: Pick<Entry, 'actor'>): boolean => actor === operator
export const isAfter = (entry: Entry, other: Entry | undefined): boolean =>
  !other || inLogOrder(entry, other) > 0

/** A workflow's steps and assignments, leaving out those that their authors had no right to make. */
export class WorkflowHistory {
  readonly crew: Crew
  readonly entry: Entry
  readonly steps: Step[]
  /** The workflow's runs: the assignments that its home station has summoned for it. */
  readonly runs: Assignment[]

  constructor(crew: Crew, entry: Entry) {
    this.crew = crew
    this.entry = entry
    const records = crew.workflows.records(entry.id)
    this.runs = records.flatMap(
      ({ id, station }) => (station === entry.station && crew.assignments.get(id)) || [],
    )
    this.steps = kinds.step.among(records).filter((step) => this.allows(step.facts.act, step.entry))
  }

  allows(act: string, author: Author): boolean {
    const rank = this.#rankOf(author)
    return Object.hasOwn(ranksFor, act) && ranksFor[act as Act].some((one) => one === rank)
  }

  all(act: Act, name?: string): Step[] {
    return this.steps.filter(({ facts }) => facts.act === act && (name === undefined || facts.name === name))
  }

  last(act: Act, name?: string): Step | undefined {
    return this.all(act, name).at(-1)
  }

  runsOf(step: string, name?: string): Assignment[] {
    return this.runs.filter(({ part }) => part?.step === step && (name === undefined || part.name === name))
  }

  /** Whether somebody has said, since this record, to try the task or this unit again. */
  isRetriedSince(entry: Entry, name = ''): boolean {
    const retry = this.last('retry', name)
    return retry !== undefined && isAfter(retry.entry, entry)
  }

  /** Why the home station could not go on, unless it has been told to try again. */
  whyStuck(name = ''): string | undefined {
    const stuck = this.last('stuck', name)?.entry
    return stuck && !this.isRetriedSince(stuck, name) ? stuck.text : undefined
  }

  /** Whether the home station has failed to use what this assignment left. */
  isUnusable({ end }: Assignment, name = ''): boolean {
    return this.all('stuck', name).some(({ entry }) => end && isAfter(entry, end))
  }

  get tokens(): number {
    return tokensOf(this.runs)
  }

  #rankOf({ actor, station, record }: Author): Rank | undefined {
    if (actor === operator) return 'person'
    if (actor === stationItself && station === this.entry.station) return 'home'
    if (reservedNames.includes(actor)) return undefined
    if (writesAsLead(this.crew, station, { name: actor, assignment: record.assignment })) return 'lead'
    const own = this.crew.assignments.get(record.assignment)
    if (own?.host !== station) return undefined
    return this.runsOf('design').some(({ id }) => id === own.id) ? 'designer' : undefined
  }
}

export const tokensOf = (runs: Assignment[]): number =>
  runs.reduce((sum, { progress }) => sum + (progress?.facts.tokens ?? 0), 0)
