import { tool, verbatim } from '../kernel/tool.ts'
import { tellRoster } from './operations.ts'

export const personaTools = {
  roster: tool(tellRoster, {
    description: 'List the crew, with roles and what each owns.',
    fields: {},
    say: verbatim,
  }),
}
