import type { Assignment } from '../../crew/assignments/assignment.ts'
import type { Checkout } from '../../host/code/types.ts'
import type { Core } from '../kernel/core.ts'
import type { Caller } from '../kernel/operation.ts'

export const isInPlace = ({ inPlace, summoner, host }: Assignment): boolean => inPlace && summoner === host

/** The operator's checkout, if the caller is a lead that reads it in place. */
export function inPlaceCheckout({ crew, localStore }: Core, { actor }: Caller): Checkout | undefined {
  const own = crew.assignments.get(actor.assignment)
  return own && isInPlace(own) ? localStore.get('checkout', own.id) : undefined
}
