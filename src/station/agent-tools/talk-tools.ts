import { z } from 'zod'
import { limits } from '../../base/limits.ts'
import { trusts } from '../../crew/assignments/access.ts'
import { leadRole } from '../../crew/kernel/names.ts'
import { paragraphs, quote, short } from '../../crew/kernel/quoting.ts'
import { renderThread } from '../../crew/threads/prompt.ts'
import { type Caller, call } from '../kernel/operation.ts'
import { type Tool, tool, toolWithActions } from '../kernel/tool.ts'
import { awaitReply, message } from '../mail/operations.ts'
import type { Station } from '../server/start-services.ts'
import {
  findThread,
  threadClose,
  threadList,
  threadPause,
  threadShow,
  threadSummary,
} from '../threads/operations.ts'

/** A tool's call cannot wait long, so a later answer comes as mail. */
const ask = call({
  who: 'anyone',
  input: message.input.extend({ awaitReply: z.boolean().default(false) }),
  async run(core, input, caller) {
    const sent = await message.run(core, input, caller)
    const answer = input.awaitReply
      ? await awaitReply.run(core, { id: sent.id, timeoutMs: limits.toolWaitMs }, caller)
      : undefined
    if (answer) core.mailboxes.shownTo(caller.actor).add(answer.id)
    return { ...sent, answer }
  },
})

const standing = ({ id, state, notes }: { id: string; state: string; notes: string[] }) =>
  `Thread ${short(id)} is ${state}.\n${quote(notes.join('\n'))}`

/** As with the other tools, every word here is sent with every request to a model. */
export const talkTools: Record<string, Tool> = {
  message: tool(ask, {
    description: 'Message people, running personas or a channel.',
    fields: {
      to: 'name, name@station, operator, all (commas for several) or #general',
      text: 'in a channel, @name wakes',
      reply: 'id answered',
      urgent: 'interrupts them',
      awaitReply: '',
    },
    say: ({ id, state, notRunning, posted, answer }) =>
      paragraphs(
        posted
          ? `Posted ${short(id)}, which calls on ${posted.called.join(', ') || 'nobody'}.`
          : `Message ${short(id)} is ${state}.${notRunning ? ` ${notRunning.join(', ')} will not see it until summoned.` : ''}`,
        ...(posted?.missed.map(quote) ?? []),
        answer === null && 'No answer yet. It will come as mail.',
        answer
          ? `Answer ${short(answer.id)} from ${answer.from}:\n${quote(answer.text.slice(0, limits.excerptBytes))}`
          : '',
      ),
  }),

  thread: toolWithActions(
    {
      description: 'Read threads, pause one until a person answers, or close it.',
      isFor: ({ role }) => role === leadRole,
    },
    {
      list: tool(threadList, {
        fields: {},
        fixed: { limit: limits.recentRows },
        say: (threads, core, caller) =>
          threads
            .map(
              ({ id, channel, state }) =>
                `${short(id)} in #${channel}, ${state}:\n${quote(gistOf(core, id, caller))}`,
            )
            .join('\n') || 'There are none.',
      }),
      show: tool(threadShow, {
        fields: { id: '' },
        say: async ({ id }, core, caller) =>
          renderThread(core.crew, await findThread(core, id), trustOf(core, caller)),
      }),
      pause: tool(threadPause, { fields: { id: '', reason: '', summary: '' }, say: standing }),
      close: tool(threadClose, {
        fields: { id: '', decision: '', assign: 'persona: task', summary: '' },
        say: standing,
      }),
      summary: tool(threadSummary, { fields: { id: '', summary: '' }, say: standing }),
    },
  ),
}

function trustOf({ crew }: Station, { actor }: Caller) {
  const own = crew.assignments.get(actor.assignment)
  return (station: string) => !own || trusts(crew, own, station)
}

function gistOf(core: Station, id: string, caller: Caller): string {
  const { summary, opening } = core.crew.channels.thread(id) ?? {}
  const gist = [summary, opening].find((entry) => entry && trustOf(core, caller)(entry.station))
  return gist?.text.slice(0, limits.topicLength) ?? ''
}
