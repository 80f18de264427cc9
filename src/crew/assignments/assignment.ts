import { type Blob, Outcome } from '../../base/generated/records.ts'
import type { Entry } from '../../log/entry.ts'
import { type AgentState, type FactsOf, kinds, type TypedEntry } from '../kernel/kinds.ts'
import { operator } from '../kernel/names.ts'
import { isPending, type Question, questionsIn } from './questions.ts'

export type EndState = 'done' | 'failed' | 'released' | 'refused' | 'expired'
export type Phase = 'queued' | 'awaiting-approval' | AgentState | EndState
export type Summons = FactsOf<typeof kinds.summons>
/**
 * A top-level summons, workflow or guest session, with everything summoned beneath it. They share one cap on
 * agents.
 */
export type BudgetGroup = NonNullable<Summons['piece']>
export type Code = NonNullable<Summons['code']>
export type Change = NonNullable<FactsOf<typeof kinds.ending>['change']>

export interface Assignment extends Summons {
  id: string
  /** Its budget group. The group's `keeper` is the station that grants or refuses each further agent. */
  piece: BudgetGroup
  /** It is an agent that joins an existing budget group, and the group's `keeper` has not yet cleared it. */
  awaitsClearance: boolean
  summons: Entry
  /** The summoning station. */
  summoner: string
  phase: Phase
  acceptance: TypedEntry<FactsOf<typeof kinds.acceptance>> | undefined
  /** The host's latest record of its agent's state and usage. */
  progress: TypedEntry<FactsOf<typeof kinds.progress>> | undefined
  resets: Entry[]
  /** The record that ended it. Its text says why. */
  end: Entry | undefined
  /** `gentle` leaves an agent one closing turn. */
  releaseAsked: 'gentle' | 'abrupt' | undefined
  /** The pack to use: the summons's own, or the full one that was sent in its place. */
  pack: Blob | undefined
  /** `wanted`: the host could not use the first pack. `sent`: the summoner has answered that. */
  fullCode: 'wanted' | 'sent' | undefined
  questions: Question[]
  report: string | undefined
  verdict: 'PASS' | 'REJECT' | undefined
  /** Its persona has given a verdict on any subject, not necessarily on the code that it was sent. */
  hasJudged: boolean
  change: Change | undefined
  /** Its summoner has said that it holds the change. */
  isHandedOver: boolean
  /** How many times it was accepted. More than once means that a restored or copied host started it again. */
  starts: number
}

export const outcomes = {
  done: Outcome.DONE,
  failed: Outcome.FAILED,
  released: Outcome.RELEASED,
  refused: Outcome.REFUSED,
  expired: Outcome.EXPIRED,
} satisfies Record<EndState, Outcome>

export const endStateOf = (outcome: Outcome): EndState =>
  (Object.keys(outcomes) as EndState[]).find((state) => outcomes[state] === outcome) ?? 'failed'

export const branchOf = ({ persona, id, first }: Assignment): string =>
  `crew/${persona}-${(first || id).slice(0, 8)}`

/**
 * Whether an agent does the work. The acceptance says so once there is one, and until then the summons does.
 */
export const isAgent = ({ acceptance, agent }: Assignment): boolean =>
  acceptance ? acceptance.facts.runtime === 'agent' : agent

/**
 * Computes an assignment from its records, given in log order. Records of the work itself count only if the
 * host wrote them.
 */
export function assignmentFrom(summons: Entry, events: Entry[]): Assignment | undefined {
  const facts = kinds.summons.of(summons)
  if (!facts) return undefined
  const byHost = events.filter((entry) => entry.station === facts.host)
  const bySummoner = events.filter((entry) => entry.station === summons.station)

  const budgetGroup = facts.piece ?? { id: summons.id, origin: summons.station, keeper: facts.host, depth: 0 }

  const [acceptance] = kinds.acceptance.among(byHost)
  const releases = kinds.release
    .among(events)
    .filter(({ entry }) => entry.actor === operator || entry.station === summons.station)
  const release = releases[0]?.entry
  const clearance = kinds.clearance.among(events).find(({ entry }) => entry.station === budgetGroup.keeper)
  const refusal = clearance?.facts.granted === false ? clearance.entry : undefined
  const expiry = kinds.ending
    .among(bySummoner)
    .find((ending) => ending.facts.outcome === Outcome.EXPIRED)?.entry
  // Once the host has accepted, work may have happened, so only the host can say how it ended.
  const ending = kinds.ending
    .among(byHost)
    .find((one) => !acceptance || one.facts.outcome !== Outcome.EXPIRED)
  const end = ending?.entry ?? (acceptance ? undefined : (release ?? refusal ?? expiry))

  const questions = questionsIn(events, facts.host, acceptance?.entry)
  const progress = kinds.progress.among(byHost).at(-1)

  let phase: Phase = acceptance ? (progress?.facts.state ?? 'running') : 'queued'
  if (questions.some(isPending)) phase = 'awaiting-approval'
  if (ending) phase = endStateOf(ending.facts.outcome)
  else if (end) phase = release ? 'released' : refusal ? 'refused' : 'expired'

  const resent = kinds.codeSent.among(bySummoner).at(-1)
  const subject = facts.code?.snapshot.tree ?? summons.id
  const verdicts = kinds.verdict.among(byHost).filter((verdict) => verdict.facts.subject === subject)
  const isJudged = phase === 'done' && verdicts.length > 0

  return {
    ...facts,
    id: summons.id,
    summons,
    summoner: summons.station,
    phase,
    acceptance,
    end,
    piece: budgetGroup,
    chain: facts.chain || summons.id,
    awaitsClearance: facts.agent && facts.piece !== undefined && !clearance && !acceptance,
    progress,
    resets: kinds.reset.among(events).flatMap(({ entry }) => (entry.actor === operator ? entry : [])),
    releaseAsked: release && (releases.some((one) => one.facts.abrupt) ? 'abrupt' : 'gentle'),
    pack: resent?.facts.pack ?? facts.code?.pack,
    fullCode: resent ? 'sent' : kinds.codeWanted.among(byHost).length > 0 ? 'wanted' : undefined,
    questions,
    report: kinds.reportOpened.among(byHost).find((report) => report.facts.to.length === 0)?.entry.id,
    verdict: isJudged ? (verdicts.every((verdict) => verdict.facts.pass) ? 'PASS' : 'REJECT') : undefined,
    hasJudged: kinds.verdict.among(byHost).length > 0,
    change: facts.code && ending?.facts.change,
    isHandedOver: kinds.handover.among(bySummoner).length > 0,
    starts: kinds.acceptance.among(byHost).length,
  }
}
