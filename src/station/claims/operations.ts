import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { firstOverlap, globList } from '../../crew/claims/paths.ts'
import { type Claim, holderKey, holderOf, rivalAmong } from '../../crew/claims/view.ts'
import type { Crew } from '../../crew/kernel/crew.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { inline, short } from '../../crew/kernel/quoting.ts'
import { covers } from '../../crew/personas/ownership.ts'
import { namePaths } from '../../crew/workflow/gate-state.ts'
import { describeHolder } from '../../crew/workflow/plan.ts'
import type { Core } from '../kernel/core.ts'
import { anyText, durationMs, listing, parseInput, place } from '../kernel/inputs.ts'
import { type Caller, call } from '../kernel/operation.ts'
import { write } from '../kernel/write.ts'
import { checkoutAt, listingAt, type Place, pathIn, projectAt } from '../projects/resolve.ts'
import { endClaim } from './expiry-service.ts'

const describeClaim = (crew: Crew, claim: Claim) => ({
  id: claim.entry.id,
  holder: describeHolder(crew, claim),
  paths: claim.facts.paths,
  reason: claim.entry.text,
  project: claim.facts.project.name,
  expires: new Date(claim.facts.expires).toISOString(),
})

async function pathsAt(core: Core, input: Place & { paths: string[] }, caller: Caller): Promise<string[]> {
  const checkout = await checkoutAt(core, input, caller)
  return parseInput(z.object({ paths: globList }), {
    paths: input.paths.map((typed) => pathIn(checkout, typed) || '.'),
  }).paths
}

/** Whether the caller holds this claim, either itself or through the plan unit that it works on. */
function isOwn({ crew }: Core, claim: Claim, { actor }: Caller): boolean {
  const own = crew.assignments.get(actor.assignment)?.part
  const { part } = claim.facts
  return (
    holderOf(claim) === holderKey(crew.self, actor) ||
    (part !== undefined && part.work === own?.work && part.name === own.name)
  )
}

/** Claiming the same paths again renews the claim. */
export const claim = call({
  who: 'anyone',
  input: z.strictObject({
    ...place,
    paths: z.array(z.string().min(1)).min(1),
    reason: anyText.default(''),
    expiresMs: durationMs.default(limits.claimMs),
  }),
  async run(core, input, caller) {
    const { crew, log } = core
    const { actor } = caller
    const [project, paths] = await Promise.all([projectAt(core, input, caller), pathsAt(core, input, caller)])
    if (!project)
      throw new CrewError(
        'no-repository',
        'A claim is on the files of a project. Run this inside one, or give --project.',
      )
    // The lock makes sure that of two overlapping claims made at once, one is refused.
    return core.locks.run('claims', async () => {
      const { held } = crew.claims.resolved
      const [ofUnit] = held.filter((one) => one.facts.part && isOwn(core, one, caller))
      if (ofUnit && paths.every((path) => covers(ofUnit.facts.paths, path)))
        return describeClaim(crew, ofUnit)
      if (ofUnit)
        throw new CrewError(
          'forbidden',
          `A unit may change only its own files, which it holds already: ${namePaths(ofUnit.facts.paths)}.`,
        )
      const rival = rivalAmong(held, holderKey(crew.self, actor), project.id, paths)
      if (rival) {
        const { holder, expires, id } = describeClaim(crew, rival)
        throw new CrewError(
          'claimed',
          `${holder} holds ${inline(firstOverlap(rival.facts.paths, paths) ?? '')} until ${expires} (claim ${short(id)}). Ask them, or wait.`,
        )
      }
      const facts = { project, paths, expires: Date.now() + input.expiresMs, part: undefined }
      const entry = await write(log, actor, kinds.claim, facts, { text: input.reason })
      const renewed = held.filter(
        (old) =>
          isOwn(core, old, caller) &&
          old.facts.project.id === project.id &&
          !old.facts.part &&
          old.facts.paths.every((path) => paths.includes(path)),
      )
      await Promise.all(renewed.map((old) => endClaim(core, old)))
      return describeClaim(crew, { entry, facts })
    })
  },
})

export const claimList = call({
  who: 'anyone',
  input: z.strictObject(listing),
  async run(core, input, caller) {
    const { projects, limit = Number.POSITIVE_INFINITY } = await listingAt(core, input, caller)
    const held = core.crew.claims.resolved.held.filter(
      ({ facts }) => !projects || projects.includes(facts.project.id),
    )
    return held.slice(-limit).map((one) => describeClaim(core.crew, one))
  },
})

/** Releases the caller's claims on these paths, or all of them. A person may name any claim by its id. */
export const claimRelease = call({
  who: 'anyone',
  input: z.strictObject({ ...place, paths: z.array(z.string().min(1)).default([]) }),
  async run(core, input, caller) {
    const { crew, log } = core
    const [project, paths] = await Promise.all([projectAt(core, input, caller), pathsAt(core, input, caller)])
    const isMine = (one: Claim) => holderOf(one) === holderKey(crew.self, caller.actor)
    const isNamed = ({ entry }: Claim) =>
      input.paths.some((typed) => typed.length >= limits.idPrefixLength && entry.id.startsWith(typed))
    const chosen = crew.claims.resolved.held.filter((one) => {
      if (isNamed(one)) return isMine(one) || caller.actor.name === operator
      return (
        isMine(one) &&
        (!project || one.facts.project.id === project.id) &&
        (paths.length === 0 || firstOverlap(paths, one.facts.paths))
      )
    })
    if (chosen.length === 0 && paths.length > 0)
      throw new CrewError('unknown-id', 'You hold no claim on that. See `crewmesh claim list`.')
    await Promise.all(chosen.map(({ entry }) => write(log, caller.actor, kinds.unclaim, { claim: entry.id })))
    return chosen.map((one) => describeClaim(crew, one))
  },
})
