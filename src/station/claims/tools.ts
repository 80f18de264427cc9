import { quote } from '../../crew/kernel/quoting.ts'
import { roleNamed } from '../../crew/personas/roles.ts'
import { tool, toolWithActions } from '../kernel/tool.ts'
import { claim, claimList, claimRelease } from './operations.ts'

export const claimTools = {
  claim: toolWithActions(
    {
      description: 'Tell the crew which files you are changing.',
      isFor: ({ role, isGuest }) => isGuest || (roleNamed(role).edits && role !== 'tester'),
    },
    {
      take: tool(claim, { fields: { paths: '' }, say: ({ expires }) => `Yours until ${expires}.` }),
      release: tool(claimRelease, { fields: { paths: '' }, say: () => 'Released.' }),
      list: tool(claimList, {
        fields: {},
        say: (claims) =>
          claims.map(({ holder, paths }) => `${holder}:\n${quote(paths.join(', '))}`).join('\n') ||
          'There are none.',
      }),
    },
  ),
}
