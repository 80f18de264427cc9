import { z } from 'zod'
import { limits } from '../../base/limits.ts'
import { until } from '../../base/waiting.ts'
import type { Crew } from '../../crew/kernel/crew.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { describeMail, findMail } from '../../crew/mail/describe.ts'
import type { DeliveryState } from '../../crew/mail/receipts.ts'
import { leastDelivered } from '../../crew/mail/receipts.ts'
import { wakes } from '../../crew/mail/recipients.ts'
import { addressingOf } from '../../crew/mail/view.ts'
import type { Entry } from '../../log/entry.ts'
import type { SummonDeps } from '../assignments/summon.ts'
import { addressAndCharge } from '../kernel/budgets.ts'
import type { Core } from '../kernel/core.ts'
import { durationMs, id, key, place, text } from '../kernel/inputs.ts'
import type { Caller } from '../kernel/operation.ts'
import { write } from '../kernel/write.ts'
import { post } from '../threads/posting.ts'
import type { WithMailboxes } from './mailbox-service.ts'

export interface Sent {
  id: string
  state: DeliveryState
  /** Recipients that are personas and are not running. They get it when they are next summoned. */
  notRunning?: string[]
  /** For a post: its thread, whom it was sent to or summoned, and why any others were not reached. */
  posted?: { thread: string; called: string[]; missed: string[] }
}

export function deliveries(crew: Crew, entry: Entry) {
  return (addressingOf(entry)?.to ?? []).map((recipient) => ({
    to: crew.roster.address(recipient.name, recipient.station),
    state: crew.receipts.deliveryTo(recipient, entry),
  }))
}

export function stateOf(crew: Crew, entry: Entry): DeliveryState {
  const states = deliveries(crew, entry).map(({ state }) => state)
  // A post with no recipients counts as stored, since nobody has read it.
  return states.length > 0 ? leastDelivered(states) : 'stored'
}

export async function waitUntilStored(
  { crew }: Core,
  entry: Entry,
  timeoutMs: number,
  { signal }: Caller,
): Promise<DeliveryState> {
  await until(() => stateOf(crew, entry) !== 'queued', [[crew, 'changed']], { signal, timeoutMs })
  return stateOf(crew, entry)
}

export const messageInput = z.strictObject({
  ...place,
  to: z.string(),
  text,
  urgent: z.boolean().default(false),
  reply: id.optional(),
  wait: z.boolean().default(false),
  timeoutMs: durationMs.default(limits.mailWaitMs),
  key,
})

export async function sendMessage(
  core: SummonDeps,
  input: z.output<typeof messageInput>,
  caller: Caller,
): Promise<Sent> {
  const { crew } = core
  const { actor } = caller
  const answered = input.reply ? await findMail(crew, input.reply) : undefined
  if (input.to.trimStart().startsWith('#')) {
    const { entry, posted } = await post(core, input, answered, caller)
    const state = input.wait
      ? await waitUntilStored(core, entry, input.timeoutMs, caller)
      : stateOf(crew, entry)
    return { id: entry.id, state, posted }
  }
  const { to, all, chain, turns } = addressAndCharge(core, actor, input.to)
  const reply = answered?.id ?? ''
  const facts = { to, all, urgent: input.urgent, reply, chain, turns, about: '' }

  // The recipients are part of the key, since the same words to somebody else are another message.
  const key = input.key && `${input.to.toLowerCase()}/${input.key}`
  const entry = await write(core.log, actor, kinds.message, facts, { text: input.text, key })

  const sent: Sent = {
    id: entry.id,
    state: to.every((recipient) => recipient.station === crew.self) ? 'stored' : 'queued',
  }
  if (input.wait) sent.state = await waitUntilStored(core, entry, input.timeoutMs, caller)
  else if (input.key) sent.state = stateOf(crew, entry)
  const idle = to.filter((one) => one.name !== operator && !one.assignment && !wakes(crew, one))
  if (idle.length > 0)
    sent.notRunning = idle.map((recipient) => crew.roster.address(recipient.name, recipient.station))
  return sent
}

/** The first answer to a message from anyone but its sender, or null when the time is up. */
export async function waitForReply(
  { crew, mailboxes }: Core & WithMailboxes,
  id: string,
  timeoutMs: number,
  { actor, signal }: Caller,
) {
  const asked = await findMail(crew, id)
  const takes = mailboxes.accepts(actor)
  const firstReply = () =>
    crew.mail
      .repliesTo(asked.id)
      .filter(takes)
      .find(({ station, actor }) => station !== asked.station || actor !== asked.actor)
  const reply = await until(firstReply, [[crew, 'changed']], { signal, timeoutMs })
  return reply ? describeMail(crew, reply) : null
}
