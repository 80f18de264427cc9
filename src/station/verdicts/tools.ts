import { short } from '../../crew/kernel/quoting.ts'
import { tool } from '../kernel/tool.ts'
import { verdict } from './operations.ts'

export const verdictTools = {
  verdict: tool(verdict, {
    description: "Judge someone else's work.",
    fields: {
      result: '',
      reason: 'for a REJECT, what blocks it',
      observations: 'what does not block',
      subject: 'report or assignment id; default: your folder',
    },
    isFor: ({ role, step }) => step === 'consent' || !['engineer', 'researcher', 'architect'].includes(role),
    say: ({ result, subject }) => `Recorded ${result} on ${short(subject)}.`,
  }),
}
