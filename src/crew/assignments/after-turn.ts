import { limits } from '../../base/limits.ts'

/** What is known when an agent has ended its turn without calling `finish`. */
export interface TurnHistory {
  /** How many turns in a row the agent has ended after being denied something. */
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

/** Decides what follows a turn that ended without `finish`. The first rule that fits wins. */
export function afterTurn(history: TurnHistory): 'carry-on' | 'nudge' | 'idle' | 'stalled' {
  if (history.denials > 0 && history.denials <= limits.denials) return 'carry-on'
  if (history.isLead || history.hasHelpers || history.heardPerson) return 'idle'
  if (!history.wasNudged) return 'nudge'
  return history.awaitsAnswer ? 'idle' : 'stalled'
}

/** Prompts that come from the station itself, not from a person or a persona. */
export const stationPrompts = {
  denied: 'That was denied. Carry on without it, or finish and say what you could not do.',
  nudge:
    'You have not called finish. If the work is done or cannot be done, call it now. If you are waiting for an answer, end your turn. Otherwise carry on.',
  interrupted: 'Your last turn was interrupted. Carry on.',
  released: 'You are being released. Start nothing new: call finish now, and say how far you got.',
  finished:
    'Recorded. Did you learn anything that would save time on a later task here? If so, call remember once for each fact. Then end your turn.',
}
