import { isAbsolute, posix, relative } from 'node:path'
import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { candidatesFor, leastBusy } from '../../crew/hosts.ts'
import { kinds } from '../../crew/kinds.ts'
import type { Persona } from '../../crew/personas.ts'
import type { Checkout } from '../../host/code/index.ts'
import type { Station } from '../station.ts'
import { packSnapshot, snapshotsHeldBy } from '../summoner.ts'
import { describeAssignment, findAssignment } from './assignment-view.ts'
import { anyText, durationMs, key, name, place } from './inputs.ts'
import { call } from './operation.ts'
import { checkoutAt, projectAt } from './projects.ts'
import { codeToSend } from './snapshots.ts'
import { keyReused, write } from './writing.ts'

/** Hosts that have been chosen for summonses not yet written, so that a burst spreads out. */
const chosen: Persona[] = []

export const summon = call({
  who: 'anyone',
  input: z
    .strictObject({
      ...place,
      persona: z.string().optional(),
      role: name.optional(),
      /** A subsystem's name, or a path. */
      owner: z.string().min(1).optional(),
      task: anyText.default(''),
      /** False sends no code, even from inside a repository. */
      code: z.boolean().default(true),
      /** A git ref, or an assignment whose result to send. */
      ref: z.string().min(1).optional(),
      base: z.string().min(1).optional(),
      expiresMs: durationMs.default(limits.summonsMs),
      key,
    })
    .refine(
      ({ persona, role, owner }) => (persona === undefined) !== (role === undefined && owner === undefined),
      'Name a persona, or choose one with --role or --owner',
    )
    .refine(({ code, ref, base }) => code || (!ref && !base), '--no-code cannot go with --ref or --base'),

  async run(station, input, caller) {
    const { crew, mesh, notes } = station
    const checkout = caller.actor.assignment ? undefined : await checkoutAt(station, input, caller)
    const project = checkout?.project ?? (await projectAt(station, input, caller))
    const owner =
      input.owner === undefined ? undefined : { typed: input.owner, path: pathIn(checkout, input.owner) }
    const candidates = candidatesFor(crew, {
      persona: input.persona,
      role: input.role,
      owner,
      project: project?.id,
    })
    // A persona that waits for a slot that it holds itself would wait for ever.
    const others = candidates.filter(
      (one) => one.name !== caller.actor.name || one.station !== crew.self || one.slots > 1,
    )
    const host = leastBusy(others, {
      self: crew.self,
      isOnline: (id) => mesh.isOnline(id),
      loadOf: (one) =>
        crew.assignments.openFor(one.name, one.station).length +
        chosen.filter((other) => isSame(one, other)).length,
    })
    if (!host) throw new CrewError('nobody', 'The only persona that fits is you.')

    chosen.push(host)
    try {
      const sent = input.code ? await codeToSend(station, checkout, input, caller) : undefined
      const code = sent && { ...sent, pack: await packFor(station, host.station, sent) }
      const facts = {
        host: host.station,
        persona: host.name,
        code,
        expires: Date.now() + input.expiresMs,
        continues: '',
      }
      if (code && checkout) await notes.put('project', checkout.project.id, checkout)
      const entry = await write(station, kinds.summons.draft(facts, input.task, caller.actor), input.key)
      const { id } = entry
      const first = kinds.summons.of(entry)
      const isSameSummons =
        first?.code?.snapshot.tree === code?.snapshot.tree &&
        candidates.some(({ name }) => name === first?.persona)
      if (!isSameSummons) throw keyReused(input.key)
      if (code && checkout && !notes.get('checkout', id)) await notes.put('checkout', id, checkout)
      return {
        ...describeAssignment(station, await findAssignment(station, id)),
        heldBack: sent?.heldBack ?? [],
      }
    } finally {
      chosen.splice(chosen.indexOf(host), 1)
    }
  },
})

const isSame = (a: Persona, b: Persona) => a.name === b.name && a.station === b.station

async function packFor(
  station: Station,
  host: string,
  { project, snapshot }: NonNullable<Awaited<ReturnType<typeof codeToSend>>>,
) {
  // This station's own personas read the store that the snapshot is already in.
  const known = host === station.crew.self ? [snapshot] : await snapshotsHeldBy(station, project, host)
  return packSnapshot(station, project, snapshot, known)
}

/** A path as typed, from the top of the project. */
function pathIn(checkout: Checkout | undefined, typed: string): string {
  const path =
    checkout && isAbsolute(typed) ? relative(checkout.root, typed) : posix.join(checkout?.prefix ?? '', typed)
  return path.replace(/\/+$/, '')
}
