import type { EndState } from '../../crew/assignments/assignment.ts'

/** Why work was stopped from outside, and the state in which that leaves it. */
export class Stopped extends Error {
  /** `suspended` means that the station is stopping. An agent resumes at the next start; a command fails. */
  readonly state: EndState | 'suspended'

  constructor(state: Stopped['state'], reason: string) {
    super(reason)
    this.state = state
  }
}

export const released = () => new Stopped('released', 'It was released.')
export const outOfTime = (timeoutMs: number) =>
  new Stopped('failed', `It ran past its time limit of ${timeoutMs / 1000} s.`)
