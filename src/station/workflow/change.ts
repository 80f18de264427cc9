import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { type Actor, kinds } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { leadRole } from '../../crew/personas/leads.ts'
import type { Act, WorkflowHistory } from '../../crew/workflow/authorised-steps.ts'
import { type Plan, planFrom } from '../../crew/workflow/plan.ts'
import { type Task, taskFrom } from '../../crew/workflow/task.ts'
import type { Checkout } from '../../host/code/index.ts'
import type { Entry } from '../../log/entry.ts'
import { chargeChain, joinBudgetGroup } from '../kernel/budgets.ts'
import type { Core } from '../kernel/core.ts'
import type { WithGuests } from '../kernel/guests.ts'
import type { WithRuns } from '../kernel/runs.ts'
import { type StepFields, writeStep } from './steps.ts'

// Steps that the operations on tasks and on plans share.

export const findTask = async ({ crew }: Core, id: string): Promise<Task> =>
  taskFrom(crew, await crew.find('task', kinds.task, id))
export const findPlan = async ({ crew }: Core, id: string): Promise<Plan> =>
  planFrom(crew, await crew.find('plan', kinds.plan, id))

/** Runs `change` on the current workflow under its lock, and returns the workflow as it is afterwards. */
export async function changeWorkflow<Found extends Task | Plan>(
  { locks }: Core,
  find: () => Promise<Found>,
  change: (workflow: Found) => Promise<unknown>,
): Promise<Found> {
  await locks.run((await find()).history.entry.id, async () => change(await find()))
  return find()
}

/** The budget group and chain that a new workflow is charged to. A person's workflow starts its own. */
export function budgetOf(core: Core & WithGuests & WithRuns, actor: Actor) {
  return { piece: joinBudgetGroup(core, actor, false), chain: chargeChain(core, actor, 1) }
}

export async function startWorkflow(
  core: Core,
  checkout: Checkout | undefined,
  writeRecord: () => Promise<Entry>,
): Promise<string> {
  if (checkout) await core.localStore.put('project', checkout.project.id, checkout)
  const { id } = await writeRecord()
  if (checkout) await core.localStore.put('checkout', id, checkout)
  return id
}

export function requireRight({ crew }: Core, history: WorkflowHistory, act: Act, actor: Actor): void {
  if (history.allows(act, { station: crew.self, actor: actor.name, record: actor })) return
  const who = history.allows(act, { station: crew.self, actor: leadRole, record: { assignment: '' } })
    ? 'a person or a lead'
    : 'a person'
  throw new CrewError('forbidden', `Only ${who} may do that (${act}); you are ${actor.name}.`)
}

/** Writes a step. Throws if the actor has no right to it, since every station would ignore such a step. */
export function takeStep(
  core: Core,
  history: WorkflowHistory,
  act: Act,
  actor: Actor,
  fields: StepFields = {},
) {
  requireRight(core, history, act, actor)
  const tries = history.all('retry', fields.name ?? '').length
  if (act === 'retry' && actor.name !== operator && tries >= limits.rounds)
    throw new CrewError(
      'forbidden',
      `It has been retried ${tries} times. Only a person can have it tried again.`,
    )
  return writeStep(core, history.entry.id, act, fields, actor)
}
