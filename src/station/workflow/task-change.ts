import { CrewError } from '../../base/errors.ts'
import { short } from '../../crew/kernel/quoting.ts'
import { candidatesFor } from '../../crew/personas/choose-host.ts'
import { canImplement } from '../../crew/workflow/staffing.ts'
import type { Task } from '../../crew/workflow/task.ts'
import { isOver } from '../../crew/workflow/workflow.ts'
import type { Core } from '../kernel/core.ts'
import { changeWorkflow, findTask } from './change.ts'
import { describeTask } from './describe.ts'
import { checkoutOf } from './steps.ts'

export const gateClosed = ({ closed }: Task) =>
  new CrewError('gate-closed', `The ${closed?.name} gate is closed. ${closed?.why}`)

export async function changeTask(core: Core, id: string, change: (task: Task) => Promise<unknown>) {
  const changeIfOpen = (task: Task) => {
    if (isOver(task))
      throw new CrewError('already-settled', `Task ${short(task.history.entry.id)} is ${task.state}.`)
    return change(task)
  }
  return describeTask(core, await changeWorkflow(core, () => findTask(core, id), changeIfOpen))
}

/** The task's checkout. Throws on any station but the one where the task was made. */
export function homeCheckout(core: Core, { history: { entry } }: Task) {
  const checkout = entry.station === core.crew.self && checkoutOf(core, entry)
  if (checkout) return checkout
  throw new CrewError(
    'not-here',
    `Do that on ${core.crew.roster.nameOf(entry.station)}, where the task was made.`,
  )
}

export function requireImplementer({ crew }: Core, persona: string, project: string): void {
  const named = candidatesFor(crew, { persona, project })
  if (!named.some(canImplement))
    throw new CrewError(
      'cannot-implement',
      `${persona} is a ${named[0]?.role}, and cannot implement. Name an engineer.`,
    )
}
