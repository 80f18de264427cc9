import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { until } from '../../base/waiting.ts'
import { eventOf } from '../../crew/history/events.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { sizes } from '../../crew/workflow/evidence.ts'
import { askableGates, checksOf, guardedBy, trustLevels } from '../../crew/workflow/rules.ts'
import { Staff } from '../../crew/workflow/staffing.ts'
import { foreseeGaps, type Task, taskFrom } from '../../crew/workflow/task.ts'
import { findTarget } from '../../host/code/index.ts'
import { inLogOrder } from '../../log/entry.ts'
import type { Core } from '../kernel/core.ts'
import type { WithGuests } from '../kernel/guests.ts'
import { durationMs, id, key, listing, oneOf, personaAddress, place, text } from '../kernel/inputs.ts'
import { call } from '../kernel/operation.ts'
import type { WithRuns } from '../kernel/runs.ts'
import { write } from '../kernel/write.ts'
import { listingAt, pathIn, requireCheckout } from '../projects/resolve.ts'
import { budgetOf, findTask, startWorkflow } from './change.ts'
import { describeTask } from './describe.ts'
import { rulesAt } from './project-rules.ts'
import { requireImplementer } from './task-change.ts'
import { shipTask } from './task-ship.ts'

export const taskNew = call({
  who: 'lead',
  input: z.strictObject({
    ...place,
    text,
    class: oneOf(sizes).optional(),
    trust: oneOf(trustLevels).optional(),
    /** Gates that need a person's approval, whatever the trust level. */
    ask: z.array(oneOf(askableGates)).default([]),
    persona: personaAddress.optional(),
    owner: z.string().trim().min(1).optional(),
    /** The branch to start from and ship to. Default: the one that is checked out. */
    target: z.string().min(1).optional(),
    key,
  }),
  async run(core: Core & WithGuests & WithRuns, input, caller) {
    const { crew, code } = core
    const { actor } = caller
    const budget = budgetOf(core, actor)
    if (actor.name !== operator && (input.trust === 'autonomous' || input.target))
      throw new CrewError(
        'forbidden',
        "Only a person can loosen a task's gates, or choose the branch that its rules come from.",
      )
    const checkout = await requireCheckout(core, input, caller)
    const { project } = checkout
    if (input.persona) requireImplementer(core, input.persona, project.id)
    const staff = new Staff(crew, crew.self, project.id)
    const owner =
      input.owner &&
      [pathIn(checkout, input.owner), input.owner].find((topic) => staff.owners([topic]).length > 0)
    if (input.owner && !owner)
      throw new CrewError(
        'unknown-name',
        `No persona that can implement owns "${input.owner}". See \`crewmesh list\`.`,
      )

    const { branch, tip } = await findTarget(checkout, input.target)
    const [rules, { snapshot }, here] = await Promise.all([
      rulesAt(checkout, tip),
      code.snapshot(checkout, { ref: tip, base: tip }),
      input.target ? '' : code.treeOf(checkout).catch(() => ''),
    ])
    const facts = {
      ...budget,
      project,
      start: snapshot,
      target: branch,
      checks: checksOf(rules),
      guarded: guardedBy(rules),
      rounds: rules.rounds,
      asks: askableGates.filter(
        (gate) =>
          input.ask.includes(gate) || (input.trust ?? rules.gates[gate] ?? rules.trust) === 'interactive',
      ),
      persona: input.persona ?? '',
      owner: owner ?? '',
      size: input.class ?? '',
    }
    const task = await findTask(
      core,
      await startWorkflow(core, checkout, () =>
        write(core.log, actor, kinds.task, facts, { text: input.text, key: input.key }),
      ),
    )
    const leftOut =
      here && here !== snapshot.tree
        ? [`It starts from the last commit of ${branch}, without your uncommitted changes.`]
        : []
    return { ...describeTask(core, task), warnings: [...foreseeGaps(task), ...leftOut] }
  },
})

export const taskList = call({
  who: 'anyone',
  input: z.strictObject(listing),
  async run(core, input, caller) {
    const { crew } = core
    const entries = await crew.workflows.list('tasks', await listingAt(core, input, caller))
    return kinds.task.among(entries).map((filed) => describeTask(core, taskFrom(crew, filed)))
  },
})

/** Every record of a task, with the verdicts on its reports and versions. */
function eventsOf({ crew }: Core, { history }: Task) {
  const subjects = [
    ...history.steps.flatMap(({ facts }) => [facts.snapshot?.tree, facts.subject]),
    ...history.runs.map(({ report }) => report),
  ]
  const entries = [
    history.entry,
    ...history.steps.map(({ entry }) => entry),
    ...history.runs.flatMap(({ summons, end }) => (end ? [summons, end] : summons)),
    ...[...new Set(subjects)].flatMap((subject) => (subject ? crew.verdicts.records(subject) : [])),
  ]
  return entries.sort(inLogOrder).flatMap((entry) => eventOf(crew, entry))
}

export const taskShow = call({
  who: 'anyone',
  input: z.strictObject({
    id,
    /** Waits until the task is no longer working. */
    wait: z.boolean().default(false),
    timeoutMs: durationMs.optional(),
  }),
  async run(core, { id, wait, timeoutMs }, { signal }) {
    const { history, facts } = await findTask(core, id)
    const current = () => taskFrom(core.crew, { entry: history.entry, facts })
    if (wait)
      await until(() => current().state !== 'working', [[core.crew, 'records']], { signal, timeoutMs })
    const task = current()
    return { ...describeTask(core, task), events: eventsOf(core, task) }
  },
})

/**
 * Merges a task into its target, and never pushes. If the target has moved, waits for the checks to run
 * again.
 */
export const taskShip = call({
  who: 'operator',
  input: z.strictObject({
    id,
    /** The tree that the person was shown. Shipping is refused if the task's change is now another. */
    tree: z.string().optional(),
  }),
  run: (core, input, caller) => shipTask(core, input, caller),
})
