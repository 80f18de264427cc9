import { tool, verbatim } from '../kernel/tool.ts'
import { textReport } from './operations.ts'

export const reportTools = {
  report: tool(textReport, {
    description: 'Send a long text (to, topic, text), or read a report (id, offset).',
    fields: { to: '', topic: '', text: '', id: '', offset: '' },
    say: verbatim,
  }),
}
