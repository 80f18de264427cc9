import { paragraphs, quote, short } from '../../crew/kernel/quoting.ts'
import { tool } from '../kernel/tool.ts'
import { summon } from './operations.ts'

export const assignmentTools = {
  summon: tool(summon, {
    description:
      'Give a task, with a copy of your code, to one persona, role or owner. Its result comes as mail.',
    fields: {
      persona: '',
      role: '',
      owner: 'a path or subsystem',
      task: 'it has not seen your conversation',
      ref: 'assignment whose changes to send instead',
      continues: 'ended assignment to follow up',
      situation: '',
      goal: '',
      files: '',
      constraints: '',
      deliverable: '',
      success: '',
    },
    say: ({ id, persona, station, reason }) =>
      paragraphs(
        `Summoned ${persona}@${station} as assignment ${short(id)}.`,
        reason !== null && quote(reason),
      ),
  }),
}
