import { z } from 'zod'
import { hasLeadRole } from '../../crew/personas/leads.ts'
import type { Checkout } from '../../host/code/index.ts'
import type { Core } from '../kernel/core.ts'
import type { WithDefinitions } from '../kernel/definitions.ts'
import { place } from '../kernel/inputs.ts'
import { call } from '../kernel/operation.ts'
import { checkoutAt } from './resolve.ts'

const offer = z.enum(['lead', 'starters', 'install-advice'])
type Offer = z.output<typeof offer>

/** Drops a checkout that has no commit yet. Its project id is temporary, so nothing can be tied to it. */
const ifCommitted = (checkout: Checkout | undefined) =>
  checkout?.firstId === checkout?.project.id ? undefined : checkout

/** A lead is offered once for each project. The other offers are made once for the station. */
const keyOf = (made: Offer, projectId = '') => (made === 'lead' ? `lead/${projectId}` : made)

/** The lead for the caller's project, and the set-up offers that the operator has already had. */
export const offers = call({
  who: 'operator',
  internal: true,
  input: z.strictObject(place),
  async run(core: Core & WithDefinitions, input, caller) {
    const { crew, definitions, localStore } = core
    const here = await checkoutAt(core, input, caller)
    const checkout = ifCommitted(here)
    const projectId = checkout?.project.id
    const leads = definitions.all.filter(hasLeadRole)
    const own = leads.find(({ project }) => project?.id === projectId)
    const lead = own ?? leads.find(({ project }) => !project)
    const atWork =
      lead &&
      crew.assignments
        .openFor(lead.name, crew.self)
        .find(({ code, summoner }) => summoner === crew.self && code?.project.id === here?.project.id)
    return {
      project: checkout ? { name: checkout.project.name, root: checkout.root } : null,
      /** The project's own lead on this station, or else one that serves every project. */
      lead: lead ? { name: lead.name, isOwn: lead === own, assignment: atWork?.id ?? null } : null,
      made: offer.options.filter((made) => localStore.get('offered', keyOf(made, projectId))),
    }
  },
})

export const offerMade = call({
  who: 'operator',
  internal: true,
  input: z.strictObject({ ...place, offer }),
  async run(core, input, caller) {
    const checkout = ifCommitted(await checkoutAt(core, input, caller))
    await core.localStore.put('offered', keyOf(input.offer, checkout?.project.id), true)
    return { offer: input.offer }
  },
})

export * from './instruction-operations.ts'
