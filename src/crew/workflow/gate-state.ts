import { limits } from '../../base/limits.ts'
import type { Entry } from '../../log/entry.ts'
import type { Assignment } from '../assignments/assignment.ts'
import { inline, short } from '../kernel/quoting.ts'
import type { Persona } from '../personas/personas.ts'
import type { Snapshot, WorkflowHistory } from './authorised-steps.ts'

export type WorkflowStep =
  | 'triage'
  | 'research'
  | 'design'
  | 'implement'
  | 'check'
  | 'review'
  | 'unit'
  | 'consent'
  | 'verify'
  | 'synthesis'

export interface Summoning {
  do: 'summon'
  step: WorkflowStep
  /** The check or the unit. */
  name: string
  /** The personas that could do it. One of them is summoned. */
  candidates: Persona[]
  /** The code to send: a snapshot, or what an assignment left. */
  code: Snapshot | Assignment | undefined
}

/** What the workflow's home station, where it was created, has to do next. */
export type Need =
  Summoning | { do: 'collect' | 'merge'; name: string; run: Assignment } | { do: 'report'; name: '' }

/** What a person is asked to approve. */
export interface Asking {
  /** The record that raised the question. */
  entry: Entry
  name: string
  subject: string
  items: string[]
}

/** Why a gate is closed. `waiting` needs a person's decision, and `blocked` needs a problem to be fixed. */
export interface GateState {
  state: 'working' | 'waiting' | 'blocked'
  why: string
  needs: Need[]
  asks?: Asking
}

export const working = (why: string, ...needs: Need[]): GateState => ({ state: 'working', why, needs })
export const blocked = (why: string): GateState => ({ state: 'blocked', why, needs: [] })
export const waiting = (why: string, asks?: Asking): GateState => ({
  state: 'waiting',
  why,
  needs: [],
  ...(asks && { asks }),
})

export const whoRan = ({ crew }: WorkflowHistory, { persona, host, id }: Assignment): string =>
  `${crew.roster.address(persona, host)} (${short(id)})`

export function onIt(history: WorkflowHistory, ...runs: Assignment[]): GateState {
  return working(`Waiting for ${runs.map((run) => `${whoRan(history, run)}: ${run.phase}`).join(', ')}.`)
}

export function namePaths(paths: string[]): string {
  const more = paths.length - limits.namedFiles
  return `${paths.slice(0, limits.namedFiles).map(inline).join(', ')}${more > 0 ? ` and ${more} more` : ''}`
}

/**
 * The state of an unfinished job, given the last assignment that tried it. A failed assignment is replaced
 * only after somebody asks for a retry.
 */
export function attempt(
  history: WorkflowHistory,
  last: Assignment | undefined,
  job: Omit<Summoning, 'do'>,
  ifNobody: GateState,
  unit = '',
): GateState {
  if (last && !last.end) return onIt(history, last)
  if (last?.end && !history.isRetriedSince(last.end, unit)) {
    const how = last.phase === 'done' ? 'finished without what was needed' : `ended as ${last.phase}`
    return blocked(`${whoRan(history, last)} ${how}.`)
  }
  return job.candidates.length > 0
    ? working('A persona is being summoned.', { do: 'summon', ...job })
    : ifNobody
}
