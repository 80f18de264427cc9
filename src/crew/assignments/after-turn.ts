import { limits } from '../../base/limits.ts'

/** What is known when an agent's turn has ended without a finish. */
export interface Lull {
  /** Turns in a row that it has ended on being denied something. */
  denials: number
  isLead: boolean
  /** Something that it summoned has yet to end. */
  hasHelpers: boolean
  /** It has been reminded to finish since it was briefed. */
  wasNudged: boolean
  /** A person wrote to it, so it may just have been answering. */
  heardPerson: boolean
  /** It has sent mail since it last got any. */
  awaitsAnswer: boolean
}

/** A turn's end completes nothing. The first rule that fits says what follows it. */
export function afterTurn(lull: Lull): 'carry-on' | 'nudge' | 'idle' | 'stalled' {
  if (lull.denials > 0 && lull.denials <= limits.denials) return 'carry-on'
  if (lull.isLead || lull.hasHelpers || lull.heardPerson) return 'idle'
  if (!lull.wasNudged) return 'nudge'
  return lull.awaitsAnswer ? 'idle' : 'stalled'
}

/** What the station says to an agent on its own account. */
export const words = {
  denied: 'That was denied. Carry on without it, or finish and say what you could not do.',
  nudge:
    'You have not called finish. If the work is done or cannot be done, call it now. If you are waiting for an answer, end your turn. Otherwise carry on.',
  interrupted: 'Your last turn was interrupted. Carry on.',
  released: 'You are being released. Start nothing new: call finish now, and say how far you got.',
  finished:
    'Recorded. Did you learn anything that would save time on a later task here? If so, call remember once for each fact. Then end your turn.',
}
