import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { everyone, operator } from '../../crew/kernel/names.ts'
import { originOf } from '../../crew/memory/view.ts'
import type { Core } from '../kernel/core.ts'
import { anyText, id, key, listing, name, place, text } from '../kernel/inputs.ts'
import { type Caller, call } from '../kernel/operation.ts'
import { write } from '../kernel/write.ts'
import { listingAt, projectAt } from '../projects/resolve.ts'
import { describeMemory } from './describe.ts'
import { persona, priority, requireKnown } from './inputs.ts'

function requireOwn({ actor }: Caller, owner: string, author = actor.name): void {
  if (actor.name !== operator && actor.name !== (owner === everyone ? author : owner))
    throw new CrewError(
      'forbidden',
      'A persona may change only its own memory, and what it has told the crew.',
    )
}

function requireMayPin({ actor }: Caller, owner: string, pinned: boolean | undefined): void {
  if (pinned && owner === everyone && actor.name !== operator)
    throw new CrewError('forbidden', "Only a person may pin something into every agent's prompt.")
}

/** A memory holds for every project unless `project` names one. */
export const memoryAdd = call({
  who: 'anyone',
  input: z.strictObject({
    ...place,
    persona,
    text,
    priority: priority.default(5),
    pinned: z.boolean().default(false),
    type: name.default('note'),
    key,
  }),
  async run(core, input, caller) {
    const { persona, priority, pinned, type } = input
    requireKnown(core.crew, persona)
    requireOwn(caller, persona)
    requireMayPin(caller, persona, pinned)
    const project = input.project === undefined ? undefined : await projectAt(core, input, caller)
    const facts = { persona, priority, pinned, type, project, origin: '', replaces: [] }
    const { id } = await write(core.log, caller.actor, kinds.memory, facts, {
      text: input.text,
      key: input.key,
    })
    return { id }
  },
})

export const memorySearch = call({
  who: 'anyone',
  input: z.strictObject({ ...listing, persona, query: anyText.optional() }),
  async run(core, input, caller) {
    const { crew } = core
    requireKnown(crew, input.persona)
    const { projects, limit = 20 } = await listingAt(core, input, caller)
    const index = crew.memory.index(input.persona)
    return index.recall({ text: input.query, projects, limit, nowMs: Date.now() }).map((found) => ({
      ...describeMemory(crew, found, found.id),
      score: Number(found.score.toPrecision(4)),
    }))
  },
})

async function findMemory({ crew }: Core, prefix: string, caller: Caller) {
  const named = await crew.find('memory', kinds.memory, prefix)
  const { live, replaces } = crew.memory.targetsOf(named)
  const latest = live.at(-1)
  if (!latest) throw new CrewError('forgotten', `Memory ${prefix} has been forgotten.`)
  for (const { entry } of live) requireOwn(caller, named.facts.persona, entry.actor)
  return { latest, replaces, origin: originOf(named) }
}

export const memoryEdit = call({
  who: 'anyone',
  input: z
    .strictObject({
      id,
      text: text.optional(),
      priority: priority.optional(),
      pinned: z.boolean().optional(),
      type: name.optional(),
    })
    .refine((input) => Object.keys(input).length > 1, 'Give new text, or a priority, pin or type'),
  async run(core, input, caller) {
    const { crew, log } = core
    const { latest, replaces, origin } = await findMemory(core, input.id, caller)
    const { priority = latest.facts.priority, pinned = latest.facts.pinned, type = latest.facts.type } = input
    const facts = { ...latest.facts, priority, pinned, type, origin, replaces }
    requireMayPin(caller, facts.persona, pinned)
    const text = input.text ?? latest.entry.text
    const entry = await write(log, caller.actor, kinds.memory, facts, { text })
    const isOnlyVersion = crew.memory.versions(facts.persona, origin).length === 1
    return describeMemory(crew, { entry, facts }, isOnlyVersion ? origin : entry.id)
  },
})

export const memoryForget = call({
  who: 'anyone',
  input: z.strictObject({ id }),
  async run(core, input, caller) {
    const { latest, replaces, origin } = await findMemory(core, input.id, caller)
    await write(core.log, caller.actor, kinds.forgetting, { persona: latest.facts.persona, origin, replaces })
    return { id: origin }
  },
})

export * from './agent-operations.ts'
export * from './file-operations.ts'
