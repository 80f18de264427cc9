import type { Advert } from '../personas/personas.ts'
import { allows, serves } from '../personas/personas.ts'
import type { Assignment } from './assignment.ts'
import { newcomerQuestion } from './questions.ts'

export type HostAction =
  | { take: 'wait' | 'start' | 'ask' | 'recover' }
  | { take: 'end'; state: 'refused' | 'expired'; reason: string }

export interface HostState {
  persona: Pick<Advert, 'allowed' | 'asks' | 'project' | 'slots'> | undefined
  /** How many of the persona's slots are in use. */
  busy: number
  summonerIsOnline: boolean
  nowMs: number
}

const refuse = (reason: string): HostAction => ({ take: 'end', state: 'refused', reason })

/** What a host does about an open assignment that it is not working on. The first rule that fits decides. */
export function nextHostAction(
  assignment: Assignment,
  { persona, busy, summonerIsOnline, nowMs }: HostState,
): HostAction {
  // This station started the assignment before it went down. Starting it afresh could run it twice.
  if (assignment.acceptance) return { take: 'recover' }
  // An online summoner records the expiry itself, because its clock set the deadline.
  if (!summonerIsOnline && nowMs > assignment.expires) {
    return { take: 'end', state: 'expired', reason: 'Its host was not ready in time.' }
  }
  if (!persona) return refuse('Its host has no such persona.')
  if (!serves(persona, assignment.code?.project.id))
    return refuse('The persona does not work on this project.')

  if (!allows({ ...persona, station: assignment.host }, assignment.summoner)) {
    const question = assignment.questions.find(({ facts }) => facts.kind === newcomerQuestion)
    if (question?.approved === false) return refuse("The host's operator denied it.")
    if (!persona.asks || question?.approved) return refuse('The persona takes no summons from this station.')
    return { take: question ? 'wait' : 'ask' }
  }
  if (assignment.awaitsClearance) return { take: 'wait' }
  // The text may be on its way, and a persona must not start without its task.
  if (assignment.summons.lacksBody || assignment.fullCode === 'wanted') return { take: 'wait' }
  return { take: busy < persona.slots ? 'start' : 'wait' }
}
