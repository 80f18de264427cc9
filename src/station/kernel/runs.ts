import type { Change } from '../../crew/assignments/assignment.ts'
import type { Entry } from '../../log/entry.ts'

/** An agent that is working on this station. */
export interface RunningAgent {
  /** The chain that its messages and summonses are charged to. */
  readonly chain: string
  readonly mailFeed: { noteGiven(mail: Entry[]): void; noteResultGiven(assignment: string): void }
  noteMailSent(): void
}

export interface RunningAssignment {
  /** Undefined for a command, and during an agent's set-up. */
  readonly agent: RunningAgent | undefined
  /** Commits what the persona has changed so far. */
  change(): Promise<Change | undefined>
}

/** The scheduler, as seen by the features that come before `hosting/` and so cannot import it. */
export interface WithRuns {
  runs: {
    runOf(assignment: string): RunningAssignment | undefined
    /** Reconsiders the queued assignments. Call it after a persona's definition has changed. */
    reschedule(): void
  }
}
