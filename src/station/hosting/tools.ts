import { stationPrompts } from '../../crew/assignments/after-turn.ts'
import { tool } from '../kernel/tool.ts'
import { finish } from './operations.ts'

export const hostingTools = {
  finish: tool(finish, {
    description: 'End your assignment with its report.',
    fields: {
      summary: 'the result',
      read: 'what you read',
      planned: 'what you set out to do',
      verified: 'what you checked, and what you did not',
      failed: 'you could not do it',
    },
    isFor: ({ isGuest }) => !isGuest,
    say: () => stationPrompts.finished,
  }),
}
