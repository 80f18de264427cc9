import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { Entry } from '../../log/entry.ts'
import { Proposals } from '../approvals/proposals.ts'
import { Pauses } from '../assignments/pauses.ts'
import { TurnBudget } from '../assignments/turn-budget.ts'
import { UnreportedOutcomes } from '../assignments/unreported-outcomes.ts'
import { Assignments } from '../assignments/view.ts'
import { Claims } from '../claims/view.ts'
import { Receipts } from '../mail/receipts.ts'
import { Mail } from '../mail/view.ts'
import { Roster } from '../members/roster.ts'
import { Memory } from '../memory/view.ts'
import { Personas } from '../personas/personas.ts'
import { Instructions } from '../projects/instructions.ts'
import { Reports } from '../reports/view.ts'
import { BlobReferences } from '../retention/blob-references.ts'
import { Redactions } from '../retention/redactions.ts'
import { Channels } from '../threads/view.ts'
import { Verdicts } from '../verdicts/view.ts'
import { Workflows } from '../workflow/view.ts'
import type { Kind, TypedEntry } from './kinds.ts'
import { ambiguousName } from './names.ts'
import { ViewSet } from './view-set.ts'

/** Raise this when a view is added or changes its rows. Stations then rebuild their views on starting. */
export const viewsVersion = 7

/** Everything that is computed from the log, as one station sees it. This is the one list of views. */
export class Crew extends ViewSet {
  readonly roster = this.add(new Roster(this.index))
  readonly personas = this.add(new Personas(this.index, this.roster))
  readonly assignments = this.add(new Assignments(this.index, this.roster))
  readonly turnBudget = this.add(new TurnBudget(this.index.table))
  readonly pauses = this.add(new Pauses(this.index))
  readonly instructions = this.add(new Instructions(this.index))
  readonly unreportedOutcomes = this.add(new UnreportedOutcomes(this.index.table, this.self))
  readonly receipts = this.add(new Receipts(this.index, this.self))
  readonly mail = this.add(new Mail(this.index, this.receipts, this.self))
  readonly reports = this.add(new Reports(this.index))
  readonly channels = this.add(new Channels(this.index))
  readonly memory = this.add(new Memory(this.index))
  readonly claims = this.add(new Claims(this.index))
  readonly workflows = this.add(new Workflows(this.index, this.self))
  readonly verdicts = this.add(new Verdicts(this.index))
  readonly proposals = this.add(new Proposals(this.index))
  readonly blobReferences = this.add(new BlobReferences(this.index))
  readonly redactions = this.add(new Redactions(this.index, this.roster))

  /** Finds the one record of a kind with this id or id prefix. Throws if there is none, or more than one. */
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
    return isId ? (await this.archive.find(prefix.toLowerCase())).filter(this.index.counts) : []
  }
}
