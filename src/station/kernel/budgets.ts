import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { whyFull } from '../../crew/assignments/agent-cap.ts'
import type { BudgetGroup } from '../../crew/assignments/assignment.ts'
import type { Actor, Addressed } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { resolveRecipients, wakes } from '../../crew/mail/recipients.ts'
import type { Core } from './core.ts'
import type { WithGuests } from './guests.ts'
import type { WithRuns } from './runs.ts'

/**
 * Returns the chain to charge for the agent turns that an actor is about to cause, and throws if that chain
 * is spent. The result is empty for a person, whose record begins a new chain.
 */
export function chargeChain(
  { crew, runs, guests }: Core & WithGuests & WithRuns,
  actor: Actor,
  turns: number,
): string {
  const payer = actor.assignment
    ? (runs.runOf(actor.assignment)?.agent ?? crew.assignments.get(actor.assignment))
    : guests.get(actor.name)
  const chain = payer?.chain ?? ''
  if (turns === 0 || !chain || !crew.turnBudget.isSpent(chain)) return chain
  throw new CrewError(
    'chain-spent',
    `This exchange has used its ${limits.chainTurns} turns, and no more agents are woken until a person writes. ` +
      'Tell the operator where things stand, or finish.',
  )
}

/** Resolves the recipients of a message or report, and charges for those that it wakes. */
export const addressAndCharge = (core: Core & WithGuests & WithRuns, actor: Actor, list: string) =>
  charge(core, actor, resolveRecipients(core.crew, actor, list))

export function charge(core: Core & WithGuests & WithRuns, actor: Actor, { to, all }: Addressed) {
  if (actor.name === operator) return { to, all, chain: '', turns: 0 }
  const turns = to.filter((recipient) => wakes(core.crew, recipient)).length
  const chain = chargeChain(core, actor, turns)
  core.runs.runOf(actor.assignment)?.agent?.noteMailSent()
  return { to, all, chain, turns }
}

/**
 * Returns the budget group that an actor's summons joins, and throws if the group has no room for it. The
 * result is undefined for a person, whose summons begins a new group.
 */
export function joinBudgetGroup(
  { crew, guests }: Core & WithGuests,
  actor: Actor,
  isAgent: boolean,
): BudgetGroup | undefined {
  const guest = guests.get(actor.name)
  const own = actor.assignment ? crew.assignments.get(actor.assignment) : undefined
  const above =
    own?.piece ?? (guest && { id: guest.budgetGroup, origin: crew.self, keeper: crew.self, depth: 0 })
  if (!above) return undefined
  if (own?.releaseAsked) throw new CrewError('released', 'You are being released, and can summon nobody.')
  if (above.depth >= limits.summonDepth)
    throw new CrewError(
      'too-deep',
      `Summonses go ${limits.summonDepth} deep at most. Do this yourself, or report that it is needed.`,
    )
  // The group's `keeper` station makes the final decision. This check only refuses sooner.
  const full = isAgent && whyFull(crew, above)
  if (full) throw new CrewError('too-many', full)
  return { ...above, depth: above.depth + 1 }
}
