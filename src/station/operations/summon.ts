import { isAbsolute, posix, relative } from 'node:path'
import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { Assignment } from '../../crew/assignment.ts'
import { briefingFields, encodeBriefing } from '../../crew/briefing.ts'
import { candidatesFor, leastBusy } from '../../crew/hosts.ts'
import { type Actor, kinds } from '../../crew/kinds.ts'
import { operator } from '../../crew/names.ts'
import type { Persona } from '../../crew/personas.ts'
import type { Checkout } from '../../host/code/index.ts'
import type { Station } from '../station.ts'
import { packSnapshot, snapshotsHeldBy } from '../summoner.ts'
import { readsInPlace } from '../workplace.ts'
import { describeAssignment, findAssignment } from './assignment-view.ts'
import { chargeChain, joinPiece } from './budgets.ts'
import { anyText, durationMs, id, key, name, parseInput, place } from './inputs.ts'
import { type Caller, call } from './operation.ts'
import { checkoutAt, projectAt } from './projects.ts'
import { codeToSend, requireEnded, resultOf, type Taken } from './snapshots.ts'
import { fitToShare, keyReused, write } from './writing.ts'

/** Hosts that have been chosen for summonses not yet written, so that a burst spreads out. */
const chosen: Persona[] = []

const request = z
  .strictObject({
    ...place,
    persona: z.string().optional(),
    role: name.optional(),
    /** A subsystem's name, or a path. */
    owner: z.string().min(1).optional(),
    /** An assignment that has ended, to follow up on the same host and branch. */
    continues: id.optional(),
    task: anyText.default(''),
    ...briefingFields,
    /** False sends no code, even from inside a repository. */
    code: z.boolean().default(true),
    /** A git ref, or an assignment whose result to send. */
    ref: z.string().min(1).optional(),
    base: z.string().min(1).optional(),
    expiresMs: durationMs.default(limits.summonsMs),
    key,
  })
  .refine(
    ({ persona, role, owner, continues }) =>
      continues !== undefined || (persona === undefined) !== (role === undefined && owner === undefined),
    'Name a persona, or choose one with --role or --owner',
  )
  .refine(({ code, ref, base }) => code || (!ref && !base), '--no-code cannot go with --ref or --base')
  .refine(
    ({ continues, role, owner, ref, base, code }) => !continues || (code && !(role || owner || ref || base)),
    '--continue keeps the persona and the code, so neither can be chosen',
  )

type Request = z.output<typeof request>

/** Who could do it, and on what code. */
interface Plan {
  candidates: Persona[]
  /** Where its branch is to be made. */
  checkout: Checkout | undefined
  takeCode(): Promise<Taken | undefined>
  earlier?: Assignment
}

export const summon = call({
  who: 'anyone',
  input: request,
  async run(station, input, caller) {
    const { crew, notes, definitions } = station
    const { actor } = caller
    const { body, structured } = encodeBriefing(input, (text) => fitToShare(actor, text))
    parseInput(z.object({ briefing: anyText }), { briefing: body })
    const { candidates, checkout, takeCode, earlier } = await (input.continues ? followUp : fresh)(
      station,
      input,
      caller,
    )
    const host = chooseHost(station, candidates, actor)
    const agent = host.runtime === 'agent'
    const budget = () => ({
      piece: joinPiece(station, actor, agent),
      chain: chargeChain(station, actor, Number(agent)),
    })
    // Now, so that a refusal is quick, and again after packing, which takes long enough for things to change.
    budget()

    chosen.push(host)
    try {
      const sent = await takeCode()
      const code = sent && { ...sent, pack: await packFor(station, host.station, sent) }
      const isAtDesk = actor.name === operator && checkout !== undefined && !input.ref && !earlier?.change
      if (code && checkout) await notes.put('project', checkout.project.id, checkout)
      const facts = {
        ...budget(),
        host: host.station,
        persona: host.name,
        code,
        structured,
        agent,
        expires: Date.now() + input.expiresMs,
        continues: earlier?.id ?? '',
        first: earlier ? earlier.first || earlier.id : '',
        inPlace:
          Boolean(code) && isAtDesk && host.station === crew.self && readsInPlace(definitions.get(host.name)),
      }
      const entry = await write(station, kinds.summons.draft(facts, body, actor), input.key)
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

async function fresh(station: Station, input: Request, caller: Caller): Promise<Plan> {
  const { persona, role, owner: typed } = input
  const checkout = await checkoutAt(station, input, caller)
  const project = checkout?.project ?? (await projectAt(station, input, caller))
  const owner = typed === undefined ? undefined : { typed, path: pathIn(checkout, typed) }
  return {
    checkout,
    candidates: candidatesFor(station.crew, { persona, role, owner, project: project?.id }),
    takeCode: async () => (input.code ? codeToSend(station, checkout, input, caller) : undefined),
  }
}

async function followUp(station: Station, input: Request, caller: Caller): Promise<Plan> {
  const { crew, notes } = station
  const earlier = requireEnded(await findAssignment(station, input.continues ?? ''))
  const persona = crew.roster.address(earlier.persona, earlier.host)
  if (input.persona && ![persona, earlier.persona].includes(input.persona.toLowerCase()))
    throw new CrewError(
      'usage',
      `That was the work of ${persona}. To hand it to ${input.persona}, use --ref.`,
    )
  const project = earlier.code?.project.id
  const here = await checkoutAt(station, input, caller)
  return {
    earlier,
    checkout: notes.get('checkout', earlier.id) ?? (here?.project.id === project ? here : undefined),
    candidates: candidatesFor(crew, { persona, project }),
    takeCode: async () => earlier.code && resultOf(station, earlier),
  }
}

function chooseHost({ crew, mesh }: Station, candidates: Persona[], actor: Actor): Persona {
  // A summons would wait for ever for a slot that is held by those who wait for it.
  const own = actor.assignment ? crew.assignments.get(actor.assignment) : undefined
  const waiting = own ? crew.assignments.lineage(own) : []
  const others = candidates.filter(
    (one) =>
      waiting.filter(({ persona, host }) => persona === one.name && host === one.station).length < one.slots,
  )
  const host = leastBusy(others, {
    self: crew.self,
    isOnline: (id) => mesh.isOnline(id),
    loadOf: (one) =>
      crew.assignments.openFor(one.name, one.station).length +
      chosen.filter((other) => isSame(one, other)).length,
  })
  if (host) return host
  throw new CrewError(
    'nobody',
    'The only persona that fits is you, or is waiting for you. Send it a message, or finish.',
  )
}

const isSame = (a: Persona, b: Persona) => a.name === b.name && a.station === b.station

async function packFor(station: Station, host: string, { project, snapshot }: Taken) {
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
