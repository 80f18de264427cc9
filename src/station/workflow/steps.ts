import { messageOf } from '../../base/errors.ts'
import { type Actor, kinds, theStation } from '../../crew/kernel/kinds.ts'
import { short } from '../../crew/kernel/quoting.ts'
import type { Act, Snapshot, Step, WorkflowHistory } from '../../crew/workflow/authorised-steps.ts'
import type { Asking } from '../../crew/workflow/gate-state.ts'
import type { Entry } from '../../log/entry.ts'
import type { Core } from '../kernel/core.ts'
import { write } from '../kernel/write.ts'

export type StepFields = Partial<Omit<Step['facts'], 'work' | 'act'>> & { text?: string | undefined }

export const answerTo = ({ name, subject, items }: Asking): StepFields => ({ name, subject, items })

export function writeStep(
  { log }: Core,
  work: string,
  act: Act,
  { text, ...fields }: StepFields = {},
  actor: Actor = theStation,
): Promise<Entry> {
  const facts = { work, act, name: '', subject: '', items: [], snapshot: undefined, ...fields }
  return write(log, actor, kinds.step, facts, { text })
}

export const branchOfWorkflow = (entry: Entry): string =>
  `crew/${kinds.task.of(entry) ? 'task' : 'plan'}-${short(entry.id)}`

/** The note under its own id is made a moment after its record. */
export function checkoutOf({ localStore }: Core, entry: Entry) {
  const project = (kinds.task.of(entry) ?? kinds.plan.of(entry))?.project
  return project && (localStore.get('checkout', entry.id) ?? localStore.get('project', project.id))
}

/** Shows the work's latest code on its branch. The work goes on without that, since the store has the code. */
export async function moveBranch(
  core: Core,
  { entry, steps }: WorkflowHistory,
  snapshot: Snapshot,
): Promise<void> {
  const checkout = checkoutOf(core, entry)
  const earlier = steps.flatMap(({ facts }) => facts.snapshot?.commit ?? [])
  const problem = await (checkout &&
    core.code.setBranch(checkout, branchOfWorkflow(entry), snapshot, earlier).catch(messageOf))
  if (problem || core.localStore.get('landing', entry.id))
    await core.localStore.put('landing', entry.id, problem ? { problem } : {})
}
