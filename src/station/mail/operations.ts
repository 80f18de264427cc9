import { z } from 'zod'
import { limits } from '../../base/limits.ts'
import { until } from '../../base/waiting.ts'
import { timeOf } from '../../crew/history/events.ts'
import type { Crew } from '../../crew/kernel/crew.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { type DeliveryState, leastDelivered } from '../../crew/mail/receipts.ts'
import { describeRecipients, wakes } from '../../crew/mail/recipients.ts'
import { addressingOf } from '../../crew/mail/view.ts'
import type { Entry } from '../../log/entry.ts'
import { addressAndCharge } from '../kernel/budgets.ts'
import { durationMs, id, key, limit, place, text } from '../kernel/inputs.ts'
import { type Caller, call, stream } from '../kernel/operation.ts'
import { fitToShare, write } from '../kernel/write.ts'
import type { Station } from '../server/start-services.ts'
import { post } from '../threads/posting.ts'

export interface Message {
  id: string
  from: string
  /** Addresses joined by commas, or "all". */
  to: string
  /** For a report, its topic. */
  text: string
  time: string
  urgent?: true
  /** The id of what this answers. */
  reply?: string
  /** Set if this is a report, whose content `reportRead` gives. */
  report?: string
}

export interface Sent {
  id: string
  state: DeliveryState
  /** Recipients that are personas and are not running. They get it when they are next summoned. */
  notRunning?: string[]
  /** For a post: its thread, whom it woke or was brought to, and why any others were not. */
  posted?: { thread: string; called: string[]; missed: string[] }
}

export function describeMail(crew: Crew, entry: Entry): Message {
  const to = describeRecipients(crew, addressingOf(entry) ?? { to: [], all: false })
  const mail: Message = {
    id: entry.id,
    from: crew.roster.authorOf(entry),
    to,
    text: entry.text,
    time: timeOf(entry),
  }
  const facts = kinds.message.of(entry)
  if (!facts) mail.report = mail.id
  if (facts?.urgent) mail.urgent = true
  if (facts?.reply) mail.reply = facts.reply
  return mail
}

const anyMail = {
  among: (entries: Entry[]) => entries.filter(addressingOf).map((entry) => ({ entry, facts: undefined })),
}
export const findMail = async (crew: Crew, prefix: string) =>
  (await crew.find('message', anyMail, prefix)).entry

function deliveries(crew: Crew, entry: Entry) {
  return (addressingOf(entry)?.to ?? []).map((recipient) => ({
    to: crew.roster.address(recipient.name, recipient.station),
    state: crew.receipts.deliveryTo(recipient, entry),
  }))
}

function stateOf(crew: Crew, entry: Entry): DeliveryState {
  const states = deliveries(crew, entry).map(({ state }) => state)
  // A post that is brought to nobody has not been read by anybody.
  return states.length > 0 ? leastDelivered(states) : 'stored'
}

async function waitUntilStored(
  { crew }: Station,
  entry: Entry,
  timeoutMs: number,
  { signal }: Caller,
): Promise<DeliveryState> {
  await until(() => stateOf(crew, entry) !== 'queued', [[crew, 'changed']], { signal, timeoutMs })
  return stateOf(crew, entry)
}

/** Resolves once the message is durable here or, with `wait`, stored on every recipient's station. */
export const message = call({
  who: 'anyone',
  input: z.strictObject({
    ...place,
    to: z.string(),
    text,
    urgent: z.boolean().default(false),
    reply: id.optional(),
    wait: z.boolean().default(false),
    timeoutMs: durationMs.default(limits.mailWaitMs),
    key,
  }),
  async run(core, input, caller): Promise<Sent> {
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
    const draft = kinds.message.draft(facts, fitToShare(actor, input.text), actor)
    // The same words to somebody else are another message, whatever its key.
    const entry = await write(core, draft, input.key && `${input.to.toLowerCase()}/${input.key}`)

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
  },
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
  async run({ crew, mailboxes }, { id, timeoutMs }, { actor, signal }) {
    const asked = await findMail(crew, id)
    const takes = mailboxes.takes(actor)
    const firstReply = () =>
      crew.mail
        .repliesTo(asked.id)
        .filter(takes)
        .find(({ station, actor }) => station !== asked.station || actor !== asked.actor)
    const reply = await until(firstReply, [[crew, 'changed']], { signal, timeoutMs })
    return reply ? describeMail(crew, reply) : null
  },
})

/** Unread mail, oldest first, which this marks as read. With `all`, the latest mail whether read or not. */
export const inbox = call({
  who: 'anyone',
  input: z.strictObject({ all: z.boolean().default(false), limit }),
  async run({ crew, mailboxes }, input, { actor }) {
    const unread = mailboxes.unread(actor, input.limit)
    const entries = input.all ? mailboxes.all(actor, input.limit) : unread
    // A mark covers all that came before it, so mail is marked only when nothing unread was left out before it.
    const shown = new Set(entries.map((entry) => entry.id))
    const firstLeftOut = unread.findIndex((entry) => !shown.has(entry.id))
    mailboxes.markRead(actor, firstLeftOut < 0 ? unread : unread.slice(0, firstLeftOut))
    // Mail can still be read from a station whose disk is full.
    await mailboxes.sendReceipts().catch(() => {})
    return entries.map((entry) => describeMail(crew, entry))
  },
})

/** Unread mail, then new mail as it comes. Each is marked as read only once the caller has taken it. */
export const followInbox = stream({
  who: 'anyone',
  input: z.strictObject({}),
  async *pages({ crew, mailboxes }, _input, { actor, signal }) {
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
