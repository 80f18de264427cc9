import { z } from 'zod'
import { limits } from '../../base/limits.ts'
import { kinds, theOperator, timeOf } from '../../crew/kernel/kinds.ts'
import type { Core } from '../kernel/core.ts'
import { place } from '../kernel/inputs.ts'
import { type Caller, call } from '../kernel/operation.ts'
import { write } from '../kernel/write.ts'
import { projectAt } from './resolve.ts'

/** The caller's project or, outside one or with `allProjects`, every project. */
const scope = z.strictObject({ ...place, allProjects: z.boolean().default(false) })

const projectIn = async (core: Core, input: z.output<typeof scope>, caller: Caller) =>
  input.allProjects ? undefined : projectAt(core, input, caller)

/** Sets the instructions, which agents get from their next turn on. Empty text removes them. */
export const instructionsSet = call({
  who: 'operator',
  input: scope.extend({
    text: z
      .string()
      .max(limits.excerptBytes, `is over ${limits.excerptBytes} characters, and goes into every briefing`),
  }),
  async run(core, input, caller) {
    const project = await projectIn(core, input, caller)
    const text = input.text.replaceAll('\r\n', '\n').trim()
    const { id } = await write(core.log, theOperator, kinds.instructions, { project }, { text })
    return { id, project: project?.name ?? null }
  },
})

export const instructionsShow = call({
  who: 'anyone',
  input: scope,
  async run(core, input, caller) {
    const { instructions, roster } = core.crew
    const project = await projectIn(core, input, caller)
    const entry = instructions.latest(project?.id, () => true)
    if (!entry) return null
    return {
      id: entry.id,
      project: project?.name ?? null,
      by: roster.authorOf(entry),
      text: entry.text,
      time: timeOf(entry),
    }
  },
})
