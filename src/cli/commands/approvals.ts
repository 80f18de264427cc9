import type { Output } from '../../client/types.ts'
import { faint, type Line, nextStep, quoted, shortId, strong } from '../../output/model/lines.ts'
import { formatTime } from '../../output/model/measures.ts'
import type { CommandDefinition, Commands } from '../command.ts'
import { showRows } from '../listing.ts'

const requestLines = ({ id, kind, from, summary, station, time }: Output<'approvals'>[number]): Line[] => [
  [faint(`${formatTime(time)}  `), strong(from), `  ${kind} request ${shortId(id)}`],
  ...quoted(summary),
  nextStep(`  To allow it, on ${station}`, `approve ${shortId(id)}`),
  nextStep('  To refuse it', `deny ${shortId(id)}`),
]

const answerCommand = (
  operation: 'approve' | 'deny',
  summary: string,
  details: string,
): CommandDefinition => ({
  summary,
  details,
  examples: [`${operation} 9b20e4d1`],
  define: (command, cli) =>
    command.argument('<id>', 'the request, from `crewmesh approvals`').action(async (id) => {
      const answer = await (await cli.connect())[operation]({ id })
      await cli.show(answer, () => [`${answer.approved ? 'Approved' : 'Denied'} ${shortId(answer.id)}.`])
    }),
})

export const approvalCommands: Commands = {
  approvals: {
    summary: 'List what is waiting for a person',
    examples: ['approvals'],
    define: (command, cli) =>
      command.action(async () =>
        showRows(cli, await (await cli.connect()).approvals(), {
          none: 'Nothing is waiting for approval.',
          lines: (requests) => requests.flatMap(requestLines),
        }),
      ),
  },
  approve: answerCommand(
    'approve',
    'Allow a request',
    "An agent's request is allowed this once, and a lead's proposal takes effect. Approving a newcomer's summons lets that station summon the persona, and so run code here, from then on.",
  ),
  deny: answerCommand(
    'deny',
    'Refuse a request',
    'An agent goes on without it. A summons that is denied ends as refused.',
  ),
}
