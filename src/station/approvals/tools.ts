import { short } from '../../crew/kernel/quoting.ts'
import { tool } from '../kernel/tool.ts'
import { propose } from './operations.ts'

export const approvalTools = {
  propose: tool(propose, {
    description: 'Ask an operator to add or change a persona, or to replace the project instructions.',
    fields: {
      why: '',
      persona: '',
      station: '',
      agent: 'for a new persona',
      role: '',
      prompt: '',
      mcp: 'server to add, as NAME=COMMAND',
      command: 'to allow without asking',
      instructions: '',
    },
    isFor: ({ isLead }) => isLead,
    say: ({ id, station }) =>
      `Proposal ${short(id)} waits for the operator of ${station}. The answer comes as mail.`,
  }),
}
