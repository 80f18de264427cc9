import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { until } from '../../base/waiting.ts'
import { reservedNames } from '../../crew/kernel/names.ts'
import { descendsFromStation, Guest } from '../kernel/guests.ts'
import { name } from '../kernel/inputs.ts'
import { call } from '../kernel/operation.ts'
import { advertise } from '../personas/publish.ts'
import type { Station } from '../server/start-services.ts'

function freeName(
  { crew, guests, definitions }: Station,
  wanted: string,
  former: string | undefined,
): string {
  const reserved = reservedNames.find((one) => one === wanted || one === former)
  if (reserved) throw new CrewError('usage', `"${reserved}" is a reserved name.`)
  // A window that took a persona's name would also take its memory and its mail.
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

/** Makes this connection a member with an address of its own, until it closes. It is no longer the operator. */
export const guestJoin = call({
  who: 'operator',
  input: z.strictObject({
    name,
    /** What it went by before the station restarted. */
    formerName: name.optional(),
    /** The caller's process. */
    pid: z.int().min(1).optional(),
  }),
  async run(core, input, { become, signal }) {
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
      // If the station is stopping, its next start does this.
      advertise(core).catch(() => {})
    })
    await advertise(core)
    return { name: actor.name, address: crew.roster.address(actor.name, crew.self) }
  },
})

/** The caller's latest unread mail, without its text. With `besides`, waits until there is other mail than that. */
export const guestMail = call({
  who: 'persona',
  input: z.strictObject({ besides: z.array(z.string()).optional() }),
  async run({ crew, mailboxes }, { besides }, { actor, signal }) {
    const unread = () => mailboxes.news(actor).slice(-limits.pageItems)
    const known = new Set(besides)
    if (besides) await until(() => unread().some(({ id }) => !known.has(id)), [[crew, 'changed']], { signal })
    return unread().map((entry) => ({ id: entry.id, from: crew.roster.authorOf(entry) }))
  },
})
