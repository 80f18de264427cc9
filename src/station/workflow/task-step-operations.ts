import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import type { Actor } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { sizes } from '../../crew/workflow/evidence.ts'
import type { Task } from '../../crew/workflow/task.ts'
import type { WithBranches } from '../assignments/branch-delivery.ts'
import type { Core } from '../kernel/core.ts'
import { anyText, id, name, oneOf, personaAddress, text } from '../kernel/inputs.ts'
import { call } from '../kernel/operation.ts'
import type { WithRuns } from '../kernel/runs.ts'
import { findTask, takeStep } from './change.ts'
import { answerTo } from './steps.ts'
import { changeTask, gateClosed, requireImplementer } from './task-change.ts'
import {
  addChange,
  addDesign,
  designFields,
  requireNoImplementer,
  requireReached,
  soundReport,
} from './task-evidence.ts'

/** Advances a task without new evidence: lifts a hold, approves a gate that asks, or retries a step. */
async function moveOn(
  core: Core,
  task: Task,
  actor: Actor,
  { text, persona }: { text?: string | undefined; persona?: string | undefined },
) {
  const { history, closed, state, versions } = task
  if (persona) requireImplementer(core, persona, task.facts.project.id)
  const items = persona ? [persona] : []
  if (state === 'held') await takeStep(core, history, 'resume', actor)
  const version = versions.at(-1)
  const isOutOfRounds = versions.length >= task.facts.rounds && actor.name !== operator
  if (text || persona) {
    requireNoImplementer(task)
    if (isOutOfRounds)
      throw new CrewError('gate-closed', 'It has used its rounds, and only a person can allow another.')
    // If the task already has a change, new text sends that version back to the implementer.
    return takeStep(core, history, 'retry', actor, {
      text,
      items,
      subject: (text && version?.snapshot.tree) || '',
    })
  }
  if (state === 'held') return undefined
  if (!closed)
    throw new CrewError(
      'gate-closed',
      'Only shipping is left, which takes `crewmesh task ship` from a person.',
    )
  if (closed.asks) return takeStep(core, history, 'approve', actor, answerTo(closed.asks))

  const tries = history.runsOf(closed.name === 'checks' ? 'check' : closed.name)
  const hasFailed = tries.some(
    ({ end, verdict }) => end && (!verdict || closed.name === 'checks') && !history.isRetriedSince(end),
  )
  const wouldHelp = hasFailed || history.whyStuck() || (closed.name === 'implement' && version)
  if (state === 'working' || (closed.name === 'implement' && isOutOfRounds) || !wouldHelp)
    throw gateClosed(task)
  return takeStep(core, history, 'retry', actor)
}

/** Gives a task evidence for its next gates. Without evidence, it resumes, approves or retries the task. */
export const taskAdvance = call({
  who: 'anyone',
  input: z.strictObject({
    id,
    class: oneOf(sizes).optional(),
    /** The id of the research report or, with `files`, of the design report. */
    report: id.optional(),
    ...z.object(designFields).partial().shape,
    /** A branch or an assignment that holds the change. */
    ref: z.string().min(1).optional(),
    /** Instructions for the next try. `persona` names who is to implement it. */
    text: text.optional(),
    persona: personaAddress.optional(),
  }),
  run: (core: Core & WithBranches & WithRuns, input, caller) =>
    changeTask(core, input.id, async (task) => {
      const { actor } = caller
      const { class: size, report, files, leavesAlone, ref } = input
      const current = () => findTask(core, input.id)
      if (leavesAlone && !files)
        throw new CrewError('usage', 'A design also names the files that it will change.')
      if (size) {
        if (actor.name !== operator && task.triage && sizes.indexOf(size) < sizes.indexOf(task.triage.size))
          throw new CrewError(
            'forbidden',
            `It is ${task.triage.size}, and only a person can lower its class.`,
          )
        await takeStep(core, task.history, 'triage', actor, { name: size })
      }
      if (files) await addDesign(core, await current(), actor, { files, leavesAlone, report })
      else if (report) {
        requireReached(await current(), 'research')
        await takeStep(core, task.history, 'research', actor, {
          subject: await soundReport(core, task, report),
        })
      }
      if (ref) await addChange(core, await current(), ref, caller)
      if (!(size || files || report || ref) || input.text || input.persona)
        await moveOn(core, await current(), actor, input)
    }),
})

/** Records a task's design. Only the persona that was summoned to design the task may call it. */
export const design = call({
  who: 'persona',
  internal: true,
  input: z.strictObject(designFields),
  run(core, input, { actor }) {
    const part = core.crew.assignments.get(actor.assignment)?.part
    if (part?.step !== 'design') throw new CrewError('forbidden', 'You were not summoned to design a task.')
    return changeTask(core, part.work, (task) => addDesign(core, task, actor, input))
  },
})

const halting = (act: 'hold' | 'cancel') =>
  call({
    who: 'anyone',
    input: z.strictObject({ id, reason: anyText.default('') }),
    run: (core, input, { actor }) =>
      changeTask(core, input.id, ({ history }) =>
        takeStep(core, history, act, actor, { text: input.reason }),
      ),
  })

/** Holds a task. Running assignments go on, but nothing is started or shipped until the task is advanced. */
export const taskHold = halting('hold')
export const taskCancel = halting('cancel')

const waivable = ['research', 'design', 'checks', 'review', 'scope', 'guard']

/**
 * Waives a gate or a check. The waiver covers only what blocks the task now, and nothing that comes later.
 */
export const taskWaive = call({
  who: 'operator',
  input: z.strictObject({
    id,
    /** A gate or a check. Default: the gate that is closed. */
    gate: name.optional(),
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
