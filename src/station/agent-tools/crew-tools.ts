import { limits } from '../../base/limits.ts'
import { stationPrompts } from '../../crew/assignments/after-turn.ts'
import { leadRole } from '../../crew/kernel/names.ts'
import { paragraphs, quote, short } from '../../crew/kernel/quoting.ts'
import { propose } from '../approvals/proposals.ts'
import { summon } from '../assignments/summon.ts'
import { finish } from '../hosting/operations.ts'
import { type Tool, tool } from '../kernel/tool.ts'
import { recall, remember } from '../memory/agent-operations.ts'
import { verdict } from '../verdicts/operations.ts'
import { talkTools } from './talk-tools.ts'
import { tellInbox, tellOutcome, tellRoster, textReport } from './text-operations.ts'

const asItIs = (text: string) => text

/** Every word here is sent with every request to a model. */
export const crewTools: Record<string, Tool> = {
  roster: tool(tellRoster, {
    description: 'List the crew, with roles and what each owns.',
    fields: {},
    say: asItIs,
  }),

  ...talkTools,

  inbox: tool(tellInbox, { description: 'Read new mail.', fields: {}, say: asItIs }),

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

  wait: tool(tellOutcome, {
    description: "Get an assignment's result, or its state after 45 s.",
    fields: { id: '' },
    say: asItIs,
  }),

  report: tool(textReport, {
    description: 'Send a long text (to, topic, text), or read a report (id, offset).',
    fields: { to: '', topic: '', text: '', id: '', offset: '' },
    say: asItIs,
  }),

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
    isFor: ({ role }) => role === leadRole,
    say: ({ id, station }) =>
      `Proposal ${short(id)} waits for the operator of ${station}. The answer comes as mail.`,
  }),
}
