import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { id, name, text } from '../kernel/inputs.ts'
import { call } from '../kernel/operation.ts'
import { takeStep } from './change.ts'
import { changeTask } from './task-change.ts'

const waivable = ['research', 'design', 'checks', 'review', 'scope', 'guard']

/** A waiver covers what stands in the way now, and nothing that comes later. */
export const taskWaive = call({
  who: 'operator',
  input: z.strictObject({
    id,
    /** A gate or a check. Default: the gate that is closed. */ gate: name.optional(),
    reason: text,
  }),
  run: (core, input, { actor }) =>
    changeTask(core, input.id, async (task) => {
      const { history, checks, reviews, strays, guarded } = task
      const typed = input.gate ?? task.closed?.name ?? 'ship'
      const isCheck = !waivable.includes(typed) && checks.some(({ name }) => name === typed)
      const gate = isCheck ? 'checks' : typed
      if (!waivable.includes(gate))
        throw new CrewError(
          'usage',
          `${typed} cannot be waived. Choose from: ${[...waivable, ...checks.map(({ name }) => name)].join(', ')}.`,
        )
      const subject = (gate === 'checks' ? task.final : task.versions.at(-1))?.snapshot.tree ?? ''
      const items = {
        checks: isCheck
          ? [typed]
          : checks.filter(({ state }) => state !== 'passed' && state !== 'skipped').map(({ name }) => name),
        review: reviews.rejects.map(({ entry }) => entry.id),
        scope: strays,
        guard: guarded,
      }[gate]
      if (items && !subject)
        throw new CrewError(
          'gate-closed',
          `There is no change yet, and a waiver of ${typed} is bound to one.`,
        )
      await takeStep(core, history, 'waive', actor, {
        name: gate,
        subject,
        items: items ?? [],
        text: input.reason,
      })
    }),
})
