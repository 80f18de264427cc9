import { z } from 'zod'
import { limits } from '../../base/limits.ts'
import { paragraphs, quote, short } from '../../crew/kernel/quoting.ts'
import type { SummonDeps } from '../assignments/summon.ts'
import { call } from '../kernel/operation.ts'
import { tool, verbatim } from '../kernel/tool.ts'
import { tellInbox, tellOutcome } from './agent-operations.ts'
import type { WithMailboxes } from './mailbox-service.ts'
import { messageInput, sendMessage, waitForReply } from './send.ts'

/**
 * `message`, with a short wait for the answer. A tool call cannot wait long, so a later answer comes as mail.
 */
const ask = call({
  who: 'anyone',
  input: messageInput.extend({ awaitReply: z.boolean().default(false) }),
  async run(core: SummonDeps & WithMailboxes, input, caller) {
    const sent = await sendMessage(core, input, caller)
    const answer = input.awaitReply ? await waitForReply(core, sent.id, limits.toolWaitMs, caller) : undefined
    if (answer) core.mailboxes.shownTo(caller.actor).add(answer.id)
    return { ...sent, answer }
  },
})

export const mailTools = {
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

  inbox: tool(tellInbox, { description: 'Read new mail.', fields: {}, say: verbatim }),

  wait: tool(tellOutcome, {
    description: "Get an assignment's result, or its state after 45 s.",
    fields: { id: '' },
    say: verbatim,
  }),
}
