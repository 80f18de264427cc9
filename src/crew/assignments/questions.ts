import { type Entry, inLogOrder } from '../../log/entry.ts'
import { type FactsOf, kinds, type TypedEntry } from '../kernel/kinds.ts'
import { operator } from '../kernel/names.ts'

/** The kind of question asked when a persona is summoned by a station that it does not yet allow. */
export const newcomerQuestion = 'summons'
/** The kind of question asked when an agent wants to do something that its permissions do not decide. */
export const permissionQuestion = 'permission'

export interface Question extends TypedEntry<FactsOf<typeof kinds.question>> {
  /** The stations whose operators may answer, the host first. */
  deciders: string[]
  /** Undefined until it is answered. */
  approved: boolean | undefined
  /** It was asked before the host accepted, so it no longer matters. */
  isMoot: boolean
}

export const isPending = ({ approved, isMoot }: Question): boolean => approved === undefined && !isMoot

/**
 * An assignment's questions, each with its first valid answer. Only a person can approve. The host may also
 * deny by itself, as when time runs out.
 */
export function questionsIn(events: Entry[], host: string, acceptance: Entry | undefined): Question[] {
  const answers = new Map<string, TypedEntry<FactsOf<typeof kinds.answer>>[]>()
  for (const answer of kinds.answer.among(events))
    answers.set(answer.facts.question, [...(answers.get(answer.facts.question) ?? []), answer])

  return kinds.question.among(events.filter(({ station }) => station === host)).map((question) => {
    const deciders = [host, ...question.facts.approvers]
    const answer = answers
      .get(question.entry.id)
      ?.find(({ entry, facts }) =>
        entry.actor === operator
          ? deciders.includes(entry.station)
          : entry.station === host && !facts.approved,
      )
    const isMoot = acceptance !== undefined && inLogOrder(question.entry, acceptance) < 0
    return { ...question, deciders, isMoot, approved: answer?.facts.approved }
  })
}
