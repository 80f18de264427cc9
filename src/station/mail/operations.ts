import { z } from 'zod'
import { limits } from '../../base/limits.ts'
import { until } from '../../base/waiting.ts'
import { describeMail, findMail } from '../../crew/mail/describe.ts'
import type { SummonDeps } from '../assignments/summon.ts'
import type { Core } from '../kernel/core.ts'
import { durationMs, id, limit } from '../kernel/inputs.ts'
import { call, stream } from '../kernel/operation.ts'
import type { WithMailboxes } from './mailbox-service.ts'
import { deliveries, messageInput, sendMessage, stateOf, waitForReply, waitUntilStored } from './send.ts'

/** Resolves once the message is durable here or, with `wait`, stored on every recipient's station. */
export const message = call({
  who: 'anyone',
  input: messageInput,
  run: (core: SummonDeps, input, caller) => sendMessage(core, input, caller),
})

/** How far a message or report has got, overall and for each recipient. */
export const delivery = call({
  who: 'anyone',
  input: z.strictObject({
    id,
    wait: z.boolean().default(false),
    timeoutMs: durationMs.default(limits.mailWaitMs),
  }),
  async run(core, input, caller) {
    const entry = await findMail(core.crew, input.id)
    if (input.wait) await waitUntilStored(core, entry, input.timeoutMs, caller)
    return { id: entry.id, state: stateOf(core.crew, entry), recipients: deliveries(core.crew, entry) }
  },
})

/** The first answer to a message from anyone but its sender, or null when the time is up. */
export const awaitReply = call({
  who: 'anyone',
  input: z.strictObject({ id, timeoutMs: durationMs.default(limits.mailWaitMs) }),
  run: (core: Core & WithMailboxes, { id, timeoutMs }, caller) => waitForReply(core, id, timeoutMs, caller),
})

/** Unread mail, oldest first, which this marks as read. With `all`, the latest mail whether read or not. */
export const inbox = call({
  who: 'anyone',
  input: z.strictObject({ all: z.boolean().default(false), limit }),
  async run({ crew, mailboxes }: Core & WithMailboxes, input, { actor }) {
    const unread = mailboxes.unread(actor, input.limit)
    const entries = input.all ? mailboxes.all(actor, input.limit) : unread
    // A read mark covers all earlier mail, so marking stops at the first unread entry that is not returned.
    const shown = new Set(entries.map((entry) => entry.id))
    const firstLeftOut = unread.findIndex((entry) => !shown.has(entry.id))
    mailboxes.markRead(actor, firstLeftOut < 0 ? unread : unread.slice(0, firstLeftOut))
    // A failure is ignored, so that mail can still be read on a station whose disk is full.
    await mailboxes.sendReceipts().catch(() => {})
    return entries.map((entry) => describeMail(crew, entry))
  },
})

/** Unread mail, then new mail as it comes. Each is marked as read only once the caller has taken it. */
export const followInbox = stream({
  who: 'anyone',
  input: z.strictObject({}),
  async *pages({ crew, mailboxes }: Core & WithMailboxes, _input, { actor, signal }) {
    const nextPage = mailboxes.reader(actor)
    const somePage = () => {
      const page = nextPage()
      return page.length > 0 && page
    }
    while (true) {
      const entries = (await until(somePage, [[crew, 'changed']], { signal })) ?? []
      const taken: number = yield entries.map((entry) => describeMail(crew, entry))
      mailboxes.markRead(actor, entries.slice(0, taken))
    }
  },
})

export * from './agent-operations.ts'
