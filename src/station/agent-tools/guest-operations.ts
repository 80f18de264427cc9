import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { until } from '../../base/waiting.ts'
import { reservedNames } from '../../crew/kernel/names.ts'
import { processTable } from '../../host/process/process-table.ts'
import type { Core } from '../kernel/core.ts'
import type { WithDefinitions } from '../kernel/definitions.ts'
import type { WithGuests } from '../kernel/guests.ts'
import { Guest } from '../kernel/guests.ts'
import { name } from '../kernel/inputs.ts'
import { call } from '../kernel/operation.ts'
import type { WithTokens } from '../kernel/tokens.ts'
import type { WithMailboxes } from '../mail/mailbox-service.ts'
import { advertise } from '../personas/publish.ts'

function freeName(
  { crew, guests, definitions }: Core & WithDefinitions & WithGuests,
  wanted: string,
  former: string | undefined,
): string {
  const reserved = reservedNames.find((one) => one === wanted || one === former)
  if (reserved) throw new CrewError('usage', `"${reserved}" is a reserved name.`)
  // A guest that took a persona's name would also take its memory and its mail.
  const isTaken = (candidate: string) =>
    guests.has(candidate) ||
    definitions.get(candidate) ||
    crew.personas.all.some((persona) => persona.name === candidate && persona.runtime !== 'guest')
  if (former && !isTaken(former)) return former
  let candidate = wanted
  for (let number = 2; isTaken(candidate); number++)
    candidate = `${wanted.slice(0, limits.nameLength - 8).replace(/[._-]$/, '')}-${number}`
  return candidate
}

/** Makes this connection a guest with its own address until it closes. It no longer acts as the operator. */
export const guestJoin = call({
  who: 'operator',
  internal: true,
  input: z.strictObject({
    name,
    /** The guest's name before the station restarted. */
    formerName: name.optional(),
    /** The caller's process id. */
    pid: z.int().min(1).optional(),
  }),
  async run(
    core: Core & WithDefinitions & WithGuests & WithMailboxes & WithTokens,
    input,
    { become, signal },
  ) {
    const { crew, guests, tokens, mailboxes } = core
    if (input.pid && (await descendsFromStation(input.pid)))
      throw new CrewError('summoned', 'This agent was summoned, and cannot also be a guest.')
    signal.throwIfAborted()
    const actor = { name: freeName(core, input.name, input.formerName), assignment: '' }
    const token = tokens.issue(actor)
    guests.set(actor.name, new Guest())
    become(token)
    signal.addEventListener('abort', () => {
      tokens.revoke(token)
      guests.delete(actor.name)
      mailboxes.forget(actor)
      // This can fail while the station is stopping. It advertises its personas again at its next start.
      advertise(core).catch(() => {})
    })
    await advertise(core)
    return { name: actor.name, address: crew.roster.address(actor.name, crew.self) }
  },
})

/**
 * The caller's latest unread mail, without its text. With `besides`, waits for mail whose id is not in it.
 */
export const guestMail = call({
  who: 'persona',
  internal: true,
  input: z.strictObject({ besides: z.array(z.string()).optional() }),
  async run({ crew, mailboxes }: Core & WithMailboxes, { besides }, { actor, signal }) {
    const unread = () => mailboxes.unshown(actor).slice(-limits.pageItems)
    const known = new Set(besides)
    if (besides) await until(() => unread().some(({ id }) => !known.has(id)), [[crew, 'changed']], { signal })
    return unread().map((entry) => ({ id: entry.id, from: crew.roster.authorOf(entry) }))
  },
})

/**
 * Whether a process descends from this station. This finds a summoned agent's child processes even if they
 * were given none of its environment.
 */
async function descendsFromStation(pid: number): Promise<boolean> {
  const parents = new Map((await processTable()).map((one) => [one.pid, one.parent]))
  const ancestors = new Set([pid])
  // Iterating a set also visits what is added on the way.
  for (const member of ancestors) ancestors.add(parents.get(member) ?? member)
  // As a container's first process the station would adopt every orphan, so descent would prove nothing.
  return process.pid !== 1 && ancestors.has(process.pid)
}
