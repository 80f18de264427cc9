import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { whyFull } from '../../crew/assignments/agent-cap.ts'
import type { Piece } from '../../crew/assignments/assignment.ts'
import type { Actor } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { type Addressed, resolveRecipients, wakes } from '../../crew/mail/recipients.ts'
import type { Station } from '../server/start-services.ts'

/** The chain that pays for the turns that an actor is about to set off. A person's word begins a new one. */
export function chargeChain({ crew, dispatcher, guests }: Station, actor: Actor, turns: number): string {
  const payer = actor.assignment
    ? (dispatcher.work(actor.assignment)?.agent ?? crew.assignments.get(actor.assignment))
    : guests.get(actor.name)
  const chain = payer?.chain ?? ''
  if (turns === 0 || !chain || !crew.chains.isSpent(chain)) return chain
  throw new CrewError(
    'chain-spent',
    `This exchange has used its ${limits.chainTurns} turns, and no more agents are woken until a person writes. ` +
      'Tell the operator where things stand, or finish.',
  )
}

/** Resolves the recipients of a message or report, and charges for those that it wakes. */
export const address = (station: Station, actor: Actor, list: string) =>
  charge(station, actor, resolveRecipients(station.crew, actor, list))

export function charge(station: Station, actor: Actor, { to, all }: Addressed) {
  if (actor.name === operator) return { to, all, chain: '', turns: 0 }
  const turns = to.filter((recipient) => wakes(station.crew, recipient)).length
  const chain = chargeChain(station, actor, turns)
  station.dispatcher.work(actor.assignment)?.agent?.noteMailSent()
  return { to, all, chain, turns }
}

/** The piece of work that an actor's summons belongs to, if there is room in it. Undefined for a person's, which begins one. */
export function joinPiece({ crew, guests }: Station, actor: Actor, isAgent: boolean): Piece | undefined {
  const guest = guests.get(actor.name)
  const own = actor.assignment ? crew.assignments.get(actor.assignment) : undefined
  const above = own?.piece ?? (guest && { id: guest.piece, origin: crew.self, keeper: crew.self, depth: 0 })
  if (!above) return undefined
  if (own?.releaseAsked) throw new CrewError('released', 'You are being released, and can summon nobody.')
  if (above.depth >= limits.summonDepth)
    throw new CrewError(
      'too-deep',
      `Summonses go ${limits.summonDepth} deep at most. Do this yourself, or report that it is needed.`,
    )
  // The keeper has the last word; this only spares the wait for it.
  const full = isAgent && whyFull(crew, above)
  if (full) throw new CrewError('too-many', full)
  return { ...above, depth: above.depth + 1 }
}
