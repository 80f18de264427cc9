import { type Actor, kinds, theStation } from '../../crew/kernel/kinds.ts'
import { short } from '../../crew/kernel/quoting.ts'
import type { Act, Snapshot, Step, WorkflowHistory } from '../../crew/workflow/authorised-steps.ts'
import type { Asking } from '../../crew/workflow/gate-state.ts'
import type { Entry } from '../../log/entry.ts'
import { storeBranchProblem } from '../assignments/branch-problems.ts'
import type { Core } from '../kernel/core.ts'
import { write } from '../kernel/write.ts'

export type StepFields = Partial<Omit<Step['facts'], 'work' | 'act'>> & { text?: string | undefined }

export const answerTo = ({ name, subject, items }: Asking): StepFields => ({ name, subject, items })

export function writeStep(
  { log }: Core,
  workflowId: string,
  act: Act,
  { text, ...fields }: StepFields = {},
  actor: Actor = theStation,
): Promise<Entry> {
  const facts = { work: workflowId, act, name: '', subject: '', items: [], snapshot: undefined, ...fields }
  return write(log, actor, kinds.step, facts, { text })
}

export const branchOfWorkflow = (entry: Entry): string =>
  `crew/${kinds.task.of(entry) ? 'task' : 'plan'}-${short(entry.id)}`

/**
 * The checkout that a workflow came from. The local store's entry for the workflow is written just after its
 * record, so until then the project's entry is used.
 */
export function checkoutOf({ localStore }: Core, entry: Entry) {
  const project = (kinds.task.of(entry) ?? kinds.plan.of(entry))?.project
  return project && (localStore.get('checkout', entry.id) ?? localStore.get('project', project.id))
}

/** Moves a workflow's branch to its latest code. Rejects if that fails and a retry may succeed. */
export async function deliverBranch(
  core: Core,
  { entry, steps }: WorkflowHistory,
  snapshot: Snapshot,
): Promise<void> {
  const { code, localStore } = core
  const checkout = checkoutOf(core, entry)
  const earlier = steps.flatMap(({ facts }) => facts.snapshot?.commit ?? [])
  try {
    if (checkout) await code.setBranch(checkout, branchOfWorkflow(entry), snapshot, earlier)
  } catch (error) {
    return storeBranchProblem(core, entry.id, error)
  }
  if (localStore.get('landing', entry.id)) await localStore.put('landing', entry.id, {})
}

/**
 * Like `deliverBranch`, but ignores a failure: the code store still has the commit, and the driver retries.
 */
export const moveBranch = (core: Core, history: WorkflowHistory, snapshot: Snapshot): Promise<void> =>
  deliverBranch(core, history, snapshot).catch(() => {})
