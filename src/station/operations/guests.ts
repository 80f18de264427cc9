import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { until } from '../../base/waiting.ts'
import { reservedNames } from '../../crew/names.ts'
import { advertise } from '../adverts.ts'
import { Guest } from '../guests.ts'
import type { Station } from '../station.ts'
import { durationMs, name } from './inputs.ts'
import { call } from './operation.ts'

function freeName({ crew, guests, definitions }: Station, wanted: string): string {
  if (reservedNames.includes(wanted)) throw new CrewError('usage', `"${wanted}" is a reserved name.`)
  // A window that took a persona's name would also take its memory and its mail.
  const isTaken = (candidate: string) =>
    guests.has(candidate) ||
    definitions.get(candidate) ||
    crew.personas.all.some((persona) => persona.name === candidate && persona.runtime !== 'guest')
  let candidate = wanted
  for (let number = 2; isTaken(candidate); number++)
    candidate = `${wanted.slice(0, limits.nameLength - 8).replace(/[._-]$/, '')}-${number}`
  return candidate
}

/** Makes this connection a member with an address of its own, until it closes. It is no longer the operator. */
export const guestJoin = call({
  who: 'operator',
  input: z.strictObject({ name }),
  async run(station, input, { become, signal }) {
    const { crew, guests, tokens, postmaster } = station
    const actor = { name: freeName(station, input.name), assignment: '' }
    const token = tokens.issue(actor)
    guests.set(actor.name, new Guest())
    become(token)
    signal.addEventListener('abort', () => {
      tokens.revoke(token)
      guests.delete(actor.name)
      postmaster.forget(actor)
      // If the station is stopping, its next start does this.
      advertise(station).catch(() => {})
    })
    await advertise(station)
    return { name: actor.name, address: crew.roster.address(actor.name, crew.self) }
  },
})

/** Waits until a guest has unread mail other than `after`, and names its senders. Nothing is marked as read. */
export const guestMail = call({
  who: 'operator',
  input: z.strictObject({ name, after: z.string().optional(), timeoutMs: durationMs.optional() }),
  async run({ crew, guests, postmaster }, { name, after, timeoutMs }, { signal }) {
    const unread = () => postmaster.news({ name, assignment: '' })
    const hasNews = () => ![undefined, after].includes(unread().at(-1)?.id)
    await until(() => !guests.has(name) || hasNews(), [[crew, 'changed']], { signal, timeoutMs })
    const mail = hasNews() ? unread() : []
    return {
      /** Whether its window is still open. */
      present: guests.has(name),
      count: mail.length,
      from: [...new Set(mail.map((entry) => crew.roster.authorOf(entry)))],
      /** The `after` for the next call. */
      last: mail.at(-1)?.id ?? null,
    }
  },
})
