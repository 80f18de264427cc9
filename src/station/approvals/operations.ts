import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { kinds, theOperator } from '../../crew/kernel/kinds.ts'
import { ambiguousName } from '../../crew/kernel/names.ts'
import { personasNamed } from '../../crew/personas/choose-host.ts'
import { isLead } from '../../crew/personas/leads.ts'
import { id } from '../kernel/inputs.ts'
import { call } from '../kernel/operation.ts'
import { write } from '../kernel/write.ts'
import type { PersonaDeps } from '../personas/definitions.ts'
import { projectAt } from '../projects/resolve.ts'
import { proposalInput } from './proposals.ts'
import { listRequests, requestNamed } from './requests.ts'

/** Lists the pending requests that this station may answer, or that were made on its behalf. */
export const approvals = call({
  who: 'anyone',
  input: z.strictObject({}),
  run: (core: PersonaDeps) => listRequests(core),
})

const answering = (approved: boolean) =>
  call({
    who: 'operator',
    input: z.strictObject({ id }),
    async run(core: PersonaDeps, input, caller) {
      // The lock keeps one request from being both approved and denied.
      const request = await core.locks.run('approvals', async () => {
        const { crew, log } = core
        const request = await requestNamed(core, input.id)
        if (!request.deciders.includes(crew.self)) {
          const deciders = request.deciders.map((one) => crew.roster.nameOf(one)).join(' or ')
          throw new CrewError('forbidden', `Only the operator of ${deciders} can answer that.`)
        }
        if (approved) await request.grant?.(caller)
        if (!request.settle)
          await write(log, theOperator, kinds.answer, {
            assignment: request.assignment,
            question: request.entry.id,
            approved,
          })
        return request
      })
      // `settle` runs outside the lock, because shipping may wait for checks.
      await request.settle?.(approved, caller)
      return { id: request.id, approved }
    },
  })

export const approve = answering(true)

export const deny = answering(false)

/**
 * Proposes a change to a persona or to the project's instructions. It takes effect when the operator of the
 * station that it would change approves.
 */
export const propose = call({
  who: 'persona',
  internal: true,
  input: proposalInput,
  async run(core, { station: where, ...wanted }, caller) {
    const { crew, log } = core
    if (!isLead(crew, caller.actor)) throw new CrewError('forbidden', 'Only a lead may propose a change.')
    let host = where === undefined ? crew.self : crew.roster.named(where).id
    if (wanted.persona && !wanted.agent) {
      const hosts = personasNamed(crew, where ? `${wanted.persona}@${where}` : wanted.persona)
      if (hosts.length > 1)
        throw ambiguousName(
          wanted.persona,
          hosts.map((one) => crew.roster.address(one.name, one.station)),
        )
      host = hosts[0]?.station ?? host
    }
    const project = await projectAt(core, {}, caller)
    const { id } = await write(
      log,
      caller.actor,
      kinds.proposal,
      { host, project },
      { text: JSON.stringify(wanted) },
    )
    return { id, station: crew.roster.nameOf(host) }
  },
})
