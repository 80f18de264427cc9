import { type Blob, Outcome } from '../base/generated/records.ts'
import { type Entry, inLogOrder } from '../log/entry.ts'
import { type FactsOf, type Filed, kinds } from './kinds.ts'
import { operator } from './names.ts'

export type EndState = 'done' | 'failed' | 'released' | 'refused' | 'expired'
export type Phase = 'queued' | 'awaiting-approval' | 'running' | EndState
export type Summons = FactsOf<typeof kinds.summons>
export type Code = NonNullable<Summons['code']>
export type Change = NonNullable<FactsOf<typeof kinds.ending>['change']>

export interface Question extends Filed<FactsOf<typeof kinds.question>> {
  /** Undefined until it is answered. */
  approved: boolean | undefined
  /** It was asked before the host accepted, so it no longer matters. */
  isMoot: boolean
}

export const isPending = ({ approved, isMoot }: Question): boolean => approved === undefined && !isMoot

export interface Assignment extends Summons {
  id: string
  summons: Entry
  /** The summoning station. */
  summoner: string
  phase: Phase
  acceptance: Entry | undefined
  /** The record that ended it. Its text says why. */
  end: Entry | undefined
  releaseAsked: boolean
  /** The pack to use: the summons's own, or the full one that was sent in its place. */
  pack: Blob | undefined
  /** `wanted`: the host could not use the first pack. `sent`: the summoner has answered that. */
  fullCode: 'wanted' | 'sent' | undefined
  questions: Question[]
  report: string | undefined
  verdict: 'PASS' | 'REJECT' | undefined
  change: Change | undefined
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

export const branchOf = ({ persona, id }: Assignment): string => `crew/${persona}-${id.slice(0, 8)}`

/** An assignment's whole story, from the records about it in log order. Only the host's word counts on the work. */
export function assignmentFrom(summons: Entry, events: Entry[]): Assignment | undefined {
  const facts = kinds.summons.of(summons)
  if (!facts) return undefined
  const byHost = events.filter((entry) => entry.station === facts.host)
  const bySummoner = events.filter((entry) => entry.station === summons.station)

  const acceptance = kinds.acceptance.among(byHost)[0]?.entry
  const release = kinds.release
    .among(events)
    .find(({ entry }) => entry.actor === operator || entry.station === summons.station)?.entry
  const expiry = kinds.ending
    .among(bySummoner)
    .find((ending) => ending.facts.outcome === Outcome.EXPIRED)?.entry
  // Once the host has accepted, work may have happened, so only the host can say how it ended.
  const ending = kinds.ending
    .among(byHost)
    .find((filed) => !acceptance || filed.facts.outcome !== Outcome.EXPIRED)
  const end = ending?.entry ?? (acceptance ? undefined : (release ?? expiry))

  const answers = kinds.answer.among(byHost).filter(({ entry }) => entry.actor === operator)
  const questions = kinds.question.among(byHost).map((question) => ({
    ...question,
    isMoot: acceptance !== undefined && inLogOrder(question.entry, acceptance) < 0,
    approved: answers.find((answer) => answer.facts.question === question.entry.id)?.facts.approved,
  }))

  let phase: Phase = acceptance ? 'running' : 'queued'
  if (questions.some(isPending)) phase = 'awaiting-approval'
  if (end) phase = ending ? endStateOf(ending.facts.outcome) : end === release ? 'released' : 'expired'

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
    releaseAsked: release !== undefined,
    pack: resent?.facts.pack ?? facts.code?.pack,
    fullCode: resent ? 'sent' : kinds.codeWanted.among(byHost).length > 0 ? 'wanted' : undefined,
    questions,
    report: kinds.reportOpened.among(byHost).find((report) => report.facts.to.length === 0)?.entry.id,
    verdict: isJudged ? (verdicts.every((verdict) => verdict.facts.pass) ? 'PASS' : 'REJECT') : undefined,
    change: facts.code && ending?.facts.change,
  }
}
