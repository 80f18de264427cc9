import { limits } from '../../base/limits.ts'
import { trusts } from '../../crew/assignments/access.ts'
import { quote, short } from '../../crew/kernel/quoting.ts'
import { renderThread } from '../../crew/threads/prompt.ts'
import type { Core } from '../kernel/core.ts'
import type { Caller } from '../kernel/operation.ts'
import { tool, toolWithActions } from '../kernel/tool.ts'
import { findThread } from './find.ts'
import { threadClose, threadList, threadPause, threadShow, threadSummary } from './operations.ts'

const threadState = ({ id, state, notes }: { id: string; state: string; notes: string[] }) =>
  `Thread ${short(id)} is ${state}.\n${quote(notes.join('\n'))}`

export const threadTools = {
  thread: toolWithActions(
    {
      description: 'Read threads, pause one until a person answers, or close it.',
      isFor: ({ isLead }) => isLead,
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
      pause: tool(threadPause, { fields: { id: '', reason: '', summary: '' }, say: threadState }),
      close: tool(threadClose, {
        fields: { id: '', decision: '', assign: 'persona: task', summary: '' },
        say: threadState,
      }),
      summary: tool(threadSummary, { fields: { id: '', summary: '' }, say: threadState }),
    },
  ),
}

function trustOf({ crew }: Core, { actor }: Caller) {
  const own = crew.assignments.get(actor.assignment)
  return (station: string) => !own || trusts(crew, own, station)
}

function gistOf(core: Core, id: string, caller: Caller): string {
  const { summary, opening } = core.crew.channels.thread(id) ?? {}
  const gist = [summary, opening].find((entry) => entry && trustOf(core, caller)(entry.station))
  return gist?.text.slice(0, limits.topicLength) ?? ''
}
