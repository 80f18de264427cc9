import { limits } from '../../base/limits.ts'
import { quote } from '../../crew/kernel/quoting.ts'
import { tool } from '../kernel/tool.ts'
import { recall, remember } from './agent-operations.ts'

export const memoryTools = {
  remember: tool(remember, {
    description: 'Keep one fact for later assignments.',
    fields: { text: '', scope: '', priority: '1-10' },
    say: ({ merged }) => (merged ? 'Merged with what you knew.' : 'Remembered.'),
  }),

  recall: tool(recall, {
    description: "Search your memory and the crew's.",
    fields: { query: '' },
    say: (found) =>
      found
        .map(
          ({ by, time, text }) => `${by}, ${time.slice(0, 10)}:\n${quote(text.slice(0, limits.factLength))}`,
        )
        .join('\n') || 'Nothing found.',
  }),
}
