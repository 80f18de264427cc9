import type { Crew } from '../kernel/crew.ts'
import { kinds } from '../kernel/kinds.ts'
import type { Plan } from './plan.ts'
import { planFrom } from './plan.ts'
import type { Task } from './task.ts'
import { taskFrom } from './task.ts'

export function workflowAt(crew: Crew, id: string): Workflow | undefined {
  const entries = [crew.archive.entry(id) ?? []].flat()
  const [[task], [plan]] = [kinds.task.among(entries), kinds.plan.among(entries)]
  return task ? taskFrom(crew, task) : plan && planFrom(crew, plan)
}

export type Workflow = Task | Plan

export const isPlan = (workflow: Workflow): workflow is Plan => 'units' in workflow

export const isOver = ({ state }: Workflow): boolean => ['cancelled', 'shipped', 'contested'].includes(state)

/** A workflow that a lead created is in the lead's budget group. Any other starts its own. */
export const budgetGroupOf = ({ facts, history: { entry } }: Workflow) =>
  facts.piece ?? { id: entry.id, origin: entry.station, keeper: entry.station, depth: 1 }
