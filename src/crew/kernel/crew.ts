import { EventEmitter } from 'node:events'
import { CrewError } from '../../base/errors.ts'
import { Kind as Code } from '../../base/generated/records.ts'
import { limits } from '../../base/limits.ts'
import type { Archive, Run } from '../../log/archive.ts'
import type { Entry } from '../../log/entry.ts'
import type { Views } from '../../log/projection.ts'
import type { Segment } from '../../log/segment.ts'
import type { Table } from '../../log/table.ts'
import { Proposals } from '../approvals/proposals.ts'
import { Directions } from '../assignments/pauses-and-instructions.ts'
import { TurnBudget } from '../assignments/turn-budget.ts'
import { UnreportedOutcomes } from '../assignments/unreported-outcomes.ts'
import { Assignments } from '../assignments/view.ts'
import { Claims } from '../claims/view.ts'
import { Receipts } from '../mail/receipts.ts'
import { Mail } from '../mail/view.ts'
import { Roster } from '../members/roster.ts'
import { Memory } from '../memory/view.ts'
import { Personas } from '../personas/personas.ts'
import { Reports } from '../reports/view.ts'
import { BlobReferences } from '../retention/blob-references.ts'
import { Redactions } from '../retention/redactions.ts'
import { Channels } from '../threads/view.ts'
import { Verdicts } from '../verdicts/view.ts'
import { Workflows } from '../workflow/view.ts'
import { recounted } from './exclusions.ts'
import type { Kind, TypedEntry } from './kinds.ts'
import { ambiguousName } from './names.ts'
import { RecordIndex } from './record-index.ts'

/** Raise this whenever a view files records differently; every station then rebuilds its views at its next start. */
export const viewsVersion = 7

interface CrewEvents {
  /** The views now include this run. */
  changed: [run: Run]
  roster: []
  /** The run held more than messages and receipts. */
  records: [run: Run]
}

/** Everything that is computed from the log, as one station sees it. */
export class Crew extends EventEmitter<CrewEvents> implements Views {
  readonly self: string
  readonly archive: Archive
  readonly roster: Roster
  readonly personas: Personas
  readonly assignments: Assignments
  readonly receipts: Receipts
  readonly mail: Mail
  readonly reports: Reports
  readonly verdicts: Verdicts
  readonly memory: Memory
  readonly blobReferences: BlobReferences
  readonly turnBudget: TurnBudget
  readonly directions: Directions
  readonly proposals: Proposals
  readonly unreportedOutcomes: UnreportedOutcomes
  readonly workflows: Workflows
  readonly claims: Claims
  readonly redactions: Redactions
  readonly channels: Channels
  readonly #index: RecordIndex

  constructor(table: Table, archive: Archive, self: string) {
    super()
    this.setMaxListeners(0)
    this.self = self
    this.archive = archive
    const files = new RecordIndex(table, archive, (entry) => this.roster.counts(entry))
    this.#index = files
    this.roster = new Roster(files)
    this.personas = new Personas(files, this.roster)
    this.assignments = new Assignments(files, this.roster)
    this.receipts = new Receipts(files, self)
    this.mail = new Mail(files, this.receipts, self)
    this.reports = new Reports(files)
    this.verdicts = new Verdicts(files)
    this.memory = new Memory(files)
    this.blobReferences = new BlobReferences(files)
    this.turnBudget = new TurnBudget(table)
    this.directions = new Directions(files)
    this.proposals = new Proposals(files)
    this.unreportedOutcomes = new UnreportedOutcomes(table, self)
    this.workflows = new Workflows(files, self)
    this.claims = new Claims(files)
    this.channels = new Channels(files)
    this.redactions = new Redactions(files, this.roster)
  }

  async load(): Promise<void> {
    for (const view of [
      this.assignments,
      this.blobReferences,
      this.turnBudget.spent,
      this.proposals,
      this.unreportedOutcomes,
      this.workflows.led,
      this.redactions.named,
      this.claims,
      this.memory,
    ])
      await view.load()
  }

  apply(run: Run): void {
    const views = [
      this.personas,
      this.assignments,
      this.reports,
      this.verdicts,
      this.memory,
      this.blobReferences,
      this.directions,
      this.proposals,
      this.unreportedOutcomes,
      this.workflows,
      this.redactions,
      this.claims,
    ]
    let rosterChanged = this.roster.noteRunOf(run.segments[0]?.station ?? '')
    let hasWork = rosterChanged
    for (const segment of run.segments) {
      for (const entry of segment.entries) {
        this.turnBudget.apply(entry)
        this.channels.apply(entry)
        if (entry.record.kind === Code.MESSAGE) continue
        if (entry.record.kind === Code.RECEIPT) {
          this.receipts.apply(entry)
          continue
        }
        hasWork = true
        rosterChanged = this.roster.apply(entry) || rosterChanged
        for (const view of views) view.apply(entry)
      }
    }
    this.mail.apply(run)
    if (rosterChanged) this.#recount()
    if (rosterChanged) this.emit('roster')
    if (hasWork) this.emit('records', run)
    this.emit('changed', run)
  }

  #recount(): void {
    this.personas.forget()
    this.redactions.forget()
    for (const entry of recounted(this.#index, this.roster.excluded))
      for (const view of [this.assignments, this.memory, this.proposals, this.claims, this.workflows])
        view.touch(entry)
    this.assignments.reconsider()
  }

  refresh({ entries }: Segment): void {
    for (const entry of entries) {
      this.assignments.touch(entry)
      this.memory.touch(entry)
    }
  }

  /** The one record of a kind that an id, or a prefix of one, names. */
  async find<Facts>(
    what: string,
    kind: Pick<Kind<Facts>, 'among'>,
    prefix: string,
  ): Promise<TypedEntry<Facts>> {
    const [found, ...others] = kind.among(await this.lookUp(prefix))
    if (!found) {
      const hint = `An id may be cut to its first ${limits.idPrefixLength} digits or more.`
      throw new CrewError('unknown-id', `No ${what} has the id "${prefix}". ${hint}`)
    }
    if (others.length === 0) return found
    const ids = [found, ...others].map(({ entry }) => entry.id.slice(0, prefix.length + 6))
    throw ambiguousName(prefix, ids)
  }

  /** Every record that counts and whose id starts like this; none if the text cannot be an id. */
  async lookUp(prefix: string): Promise<Entry[]> {
    const isId = prefix.length >= limits.idPrefixLength && /^[0-9a-f]{1,40}$/i.test(prefix)
    return isId ? (await this.archive.find(prefix.toLowerCase())).filter(this.#index.counts) : []
  }
}
