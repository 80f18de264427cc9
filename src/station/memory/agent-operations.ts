import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { maskCredentials } from '../../crew/kernel/masking.ts'
import { everyone } from '../../crew/kernel/names.ts'
import { restates } from '../../crew/memory/near-duplicates.ts'
import { recallFor } from '../../crew/memory/selection.ts'
import { originOf } from '../../crew/memory/view.ts'
import type { Core } from '../kernel/core.ts'
import type { WithDefinitions } from '../kernel/definitions.ts'
import { anyText, text } from '../kernel/inputs.ts'
import { type Caller, call } from '../kernel/operation.ts'
import { write } from '../kernel/write.ts'
import { projectAt } from '../projects/resolve.ts'
import { describeMemory } from './describe.ts'
import { priority } from './inputs.ts'
import { trustsMemory } from './trust.ts'

// The operations behind a persona's `remember` and `recall` tools.

/**
 * The filter on whose memories may reach the caller. A guest gets no filter, because it has no list of
 * allowed stations and a person is watching it.
 */
function trustOf(core: Core & WithDefinitions, { actor }: Caller) {
  const own = core.crew.assignments.get(actor.assignment)
  return own && trustsMemory(core, own)
}

/** Stores a fact, merging it with any near-duplicate that the same persona wrote. */
export const remember = call({
  who: 'persona',
  internal: true,
  input: z.strictObject({
    text: text.refine(
      (fact) => fact.length <= limits.factLength,
      `is over ${limits.factLength} characters; keep one short fact`,
    ),
    scope: z.enum(['persona', 'project', 'crew']).default('persona'),
    priority: priority.default(5),
  }),
  run: (core: Core & WithDefinitions, input, caller) =>
    // The lock ensures that two concurrent calls with the same fact are merged.
    core.locks.run('remember', async () => {
      const { crew, log } = core
      const { actor } = caller
      // `write` masks too, but the fact must be masked first to be compared with the stored ones.
      const fact = maskCredentials(input.text.trim())
      const persona = input.scope === 'crew' ? everyone : actor.name
      const project = input.scope === 'project' ? await projectAt(core, {}, caller) : undefined
      if (input.scope === 'project' && !project)
        throw new CrewError('no-code', 'You are not working on a project.')

      const query = {
        text: fact,
        trusts: trustOf(core, caller),
        nowMs: Date.now(),
        limit: limits.duplicateCandidates,
      }
      const close = crew.memory.index(persona).recall({
        ...query,
        projects: project ? [project.id] : [],
      })
      for (const known of close.filter(({ facts }) => facts.project?.id === project?.id)) {
        if (known.entry.text === fact) return { id: known.id, merged: true }
        if (known.entry.actor !== actor.name || !restates(fact, known.entry.text)) continue
        const facts = {
          ...known.facts,
          priority: Math.max(known.facts.priority, input.priority),
          origin: originOf(known),
          replaces: [known.entry.id, ...known.facts.replaces],
        }
        await write(log, actor, kinds.memory, facts, { text: fact })
        return { id: known.id, merged: true }
      }
      const facts = {
        persona,
        project,
        priority: input.priority,
        pinned: false,
        type: 'note',
        origin: '',
        replaces: [],
      }
      return { id: (await write(log, actor, kinds.memory, facts, { text: fact })).id, merged: false }
    }),
})

/** Searches the caller's memory and the crew's. */
export const recall = call({
  who: 'persona',
  internal: true,
  input: z.strictObject({ query: anyText }),
  async run(core: Core & WithDefinitions, { query }, caller) {
    const { crew } = core
    const project = await projectAt(core, {}, caller)
    const found = recallFor(crew, caller.actor.name, {
      text: query,
      projects: project ? [project.id] : [],
      trusts: trustOf(core, caller),
      limit: limits.recalledMemories,
      nowMs: Date.now(),
    })
    return found.map((memory) => describeMemory(crew, memory, memory.id))
  },
})
