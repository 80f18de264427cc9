import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { briefingFields, encodeBriefing } from '../../crew/assignments/briefing.ts'
import { type Actor, kinds } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { candidatesFor } from '../../crew/personas/choose-host.ts'
import type { Persona } from '../../crew/personas/personas.ts'
import type { Checkout } from '../../host/code/index.ts'
import type { Entry } from '../../log/entry.ts'
import { chargeChain, joinBudgetGroup } from '../kernel/budgets.ts'
import type { Core } from '../kernel/core.ts'
import type { WithDefinitions } from '../kernel/definitions.ts'
import { findAssignment } from '../kernel/find-assignment.ts'
import type { WithGuests } from '../kernel/guests.ts'
import { anyText, durationMs, id, key, name, parseInput, place } from '../kernel/inputs.ts'
import type { Caller } from '../kernel/operation.ts'
import type { WithRuns } from '../kernel/runs.ts'
import { callerKey, keyReused, write } from '../kernel/write.ts'
import { readsInPlace } from '../personas/policy.ts'
import { checkoutAt, type Place, pathIn, projectAt } from '../projects/resolve.ts'
import type { WithBranches } from './branch-delivery.ts'
import { describeAssignment } from './describe.ts'
import type { WithHostChooser } from './host-chooser.ts'
import { packFor } from './pack-code.ts'
import { codeLeftBy, codeToSend, requireEnded, type TakenCode } from './snapshots.ts'

/** The dependencies of a summons, which takes code, chooses a host and charges budgets. */
export type SummonDeps = Core & WithBranches & WithDefinitions & WithGuests & WithHostChooser & WithRuns

export const summonInput = z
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

type SummonRequest = z.output<typeof summonInput> & { answers?: string }

/** The personas that could take a summons, and the code to send with it. */
interface SummonTarget {
  candidates: Persona[]
  /** The checkout in which the assignment's branch will be made. */
  checkout: Checkout | undefined
  takeCode(): Promise<TakenCode | undefined>
  earlier?: Assignment
}

/**
 * Summons a persona to answer a post or a thread note. Code is sent only if the caller is in the thread's
 * project.
 */
export async function summonToThread(
  core: SummonDeps,
  {
    cwd,
    project,
    persona,
    task,
    deliverable,
    code = true,
  }: Place & { persona: string; task: string; deliverable?: string; code?: boolean },
  trigger: Entry,
  caller: Caller,
) {
  const { crew } = core
  const key = `${trigger.id}/${persona}`
  const earlier = crew.archive.entryForKey(callerKey(caller.actor, key))
  if (earlier) return describeAssignment(core, await findAssignment(core, earlier.id))
  const here = await projectAt(core, { cwd, project }, caller)
  const isHere = here?.id === crew.channels.threadAnswered(trigger.id)?.project?.id
  return summonAs(
    core,
    {
      ...parseInput(summonInput, { cwd, project, persona, task, deliverable, key, code: code && isHere }),
      answers: trigger.id,
    },
    caller,
  )
}

export async function summonAs(core: SummonDeps, input: SummonRequest, caller: Caller) {
  const { crew, localStore, definitions } = core
  const { actor } = caller
  const { body, structured } = encodeBriefing(input)
  parseInput(z.object({ briefing: anyText }), { briefing: body })
  const { candidates, checkout, takeCode, earlier } = await (input.continues ? followUpTarget : freshTarget)(
    core,
    input,
    caller,
  )
  return core.hostChooser.withHost(notWaitingFor(core, actor, candidates), async (host) => {
    const agent = host.runtime === 'agent'
    const budget = () => ({
      piece: joinBudgetGroup(core, actor, agent),
      chain: chargeChain(core, actor, Number(agent)),
    })
    // The budgets are checked now, so that a refusal is quick. They are checked again after packing, which
    // takes long enough for them to change.
    budget()

    const sent = await takeCode()
    const code = sent && { ...sent, pack: await packFor(core, host.station, sent) }
    const isFromOperatorCheckout =
      actor.name === operator && checkout !== undefined && !input.ref && !earlier?.change
    if (code && checkout) await localStore.put('project', checkout.project.id, checkout)
    const facts = {
      ...budget(),
      host: host.station,
      persona: host.name,
      code,
      structured,
      agent,
      expires: Date.now() + input.expiresMs,
      part: undefined,
      answers: input.answers,
      continues: earlier?.id ?? '',
      first: earlier ? earlier.first || earlier.id : '',
      inPlace:
        Boolean(code) &&
        isFromOperatorCheckout &&
        host.station === crew.self &&
        readsInPlace(definitions.get(host.name)),
    }
    const entry = await write(core.log, actor, kinds.summons, facts, { text: body, key: input.key })
    const { id } = entry
    const first = kinds.summons.of(entry)
    const isSameSummons =
      first?.code?.snapshot.tree === code?.snapshot.tree &&
      candidates.some(({ name }) => name === first?.persona)
    if (!isSameSummons) throw keyReused(input.key)
    if (code && checkout && !localStore.get('checkout', id)) await localStore.put('checkout', id, checkout)
    return {
      ...describeAssignment(core, await findAssignment(core, id)),
      heldBack: sent?.heldBack ?? [],
    }
  })
}

async function freshTarget(
  core: Core & WithBranches & WithRuns,
  input: SummonRequest,
  caller: Caller,
): Promise<SummonTarget> {
  const { persona, role, owner: typed } = input
  const checkout = await checkoutAt(core, input, caller)
  const thread = core.crew.channels.threadAnswered(input.answers)
  const project = thread ? thread.project : (checkout?.project ?? (await projectAt(core, input, caller)))
  const owner = typed === undefined ? undefined : { typed, path: pathIn(checkout, typed) }
  return {
    checkout,
    candidates: candidatesFor(core.crew, { persona, role, owner, project: project?.id }),
    takeCode: async () => (input.code ? codeToSend(core, checkout, input, caller) : undefined),
  }
}

async function followUpTarget(
  core: Core & WithBranches,
  input: SummonRequest,
  caller: Caller,
): Promise<SummonTarget> {
  const { crew, localStore } = core
  const earlier = requireEnded(await findAssignment(core, input.continues ?? ''))
  const persona = crew.roster.address(earlier.persona, earlier.host)
  if (input.persona && ![persona, earlier.persona].includes(input.persona.toLowerCase()))
    throw new CrewError(
      'usage',
      `That was the work of ${persona}. To hand it to ${input.persona}, use --ref.`,
    )
  const project = earlier.code?.project.id
  const here = await checkoutAt(core, input, caller)
  return {
    earlier,
    checkout: localStore.get('checkout', earlier.id) ?? (here?.project.id === project ? here : undefined),
    candidates: candidatesFor(crew, { persona, project }),
    takeCode: async () => earlier.code && codeLeftBy(core, earlier),
  }
}

/**
 * Drops each candidate whose slots are all held by the caller and the assignments above it. They would wait
 * for the summons while it waited for their slots, which is a deadlock.
 */
function notWaitingFor({ crew }: Core, actor: Actor, candidates: Persona[]): Persona[] {
  const own = actor.assignment ? crew.assignments.get(actor.assignment) : undefined
  const waiting = own ? crew.assignments.lineage(own) : []
  return candidates.filter(
    (one) =>
      waiting.filter(({ persona, host }) => persona === one.name && host === one.station).length < one.slots,
  )
}
