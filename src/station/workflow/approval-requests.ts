import { sha256 } from '../../base/bytes.ts'
import { limits } from '../../base/limits.ts'
import { theOperator } from '../../crew/kernel/kinds.ts'
import { inline, short } from '../../crew/kernel/quoting.ts'
import type { Plan } from '../../crew/workflow/plan.ts'
import type { Task } from '../../crew/workflow/task.ts'
import { isPlan, workflowAt } from '../../crew/workflow/workflow.ts'
import type { Entry } from '../../log/entry.ts'
import type { Core } from '../kernel/core.ts'
import type { Caller } from '../kernel/operation.ts'
import { describeTask } from './describe.ts'
import { taskAccount } from './for-model.ts'
import { answerTo, writeStep } from './steps.ts'
import { shipTask } from './task-ship.ts'

/** A decision that a workflow of this station needs from a person. */
export interface WorkflowRequest {
  entry: Entry
  /** The request's id, if it is not the id of `entry`. */
  id?: string
  /** The id of the task that the request is about. */
  task?: string
  kind: string
  from: string
  summary: string
  settle(approved: boolean, caller: Caller): Promise<unknown>
}

export function workflowRequests(core: Core): WorkflowRequest[] {
  return [...core.crew.workflows.driven.pending].flatMap((id) => {
    const workflow = workflowAt(core.crew, id)
    if (!workflow) return []
    const from = core.crew.roster.authorOf(workflow.history.entry)
    return (isPlan(workflow) ? ofPlan(core, workflow) : ofTask(core, workflow)).map((request) => ({
      ...request,
      from,
    }))
  })
}

type Request = Omit<WorkflowRequest, 'from'>

function ofTask(core: Core, task: Task): Request[] {
  const { history, state, closed, versions } = task
  const { id, text } = history.entry
  const hold = () => writeStep(core, id, 'hold', {}, theOperator)
  const title = inline(text.slice(0, limits.topicLength))
  const asks = state === 'waiting' && closed?.asks
  if (asks) {
    const approve = () => writeStep(core, id, 'approve', answerTo(asks), theOperator)
    return [
      {
        entry: asks.entry,
        task: id,
        kind: 'gate',
        summary: `Task ${short(id)} ${title}, at its ${asks.name} gate. ${closed.why}`,
        settle: (approved) => (approved ? approve() : hold()),
      },
    ]
  }
  const version = versions.at(-1)
  if (state !== 'ready' || !version) return []
  return [
    {
      entry: history.entry,
      // The id depends on the tree, so that an id copied earlier cannot ship a later version.
      id: sha256(`ship ${id} ${version.snapshot.tree}`).slice(0, id.length),
      task: id,
      kind: 'ship',
      summary: `Merge ${title} into ${inline(task.facts.target)}.\n${taskAccount(describeTask(core, task))}`,
      settle: (approved, caller) =>
        approved ? shipTask(core, { id, tree: version.snapshot.tree }, caller) : hold(),
    },
  ]
}

function ofPlan(core: Core, { history: { entry }, state, units, file }: Plan): Request[] {
  if (state === 'awaiting-approval') {
    // The person is shown every field in full, because all of it will go into agents' prompts.
    const outline = units.flatMap(({ wave, unit: { name, ...fields } }) => [
      `Wave ${wave}: ${name}`,
      ...Object.entries(fields).flatMap(([field, value]) =>
        value?.length ? `  ${field}: ${[value].flat().map(inline).join(', ')}` : [],
      ),
    ])
    if (file.goal) outline.unshift(`Goal: ${inline(file.goal)}`)
    const summary = [
      `Run plan ${short(entry.id)}${file.title && ` ${inline(file.title)}`}.`,
      ...outline,
    ].join('\n')
    return [
      {
        entry,
        kind: 'plan',
        summary,
        settle: (approved) => writeStep(core, entry.id, approved ? 'approve' : 'cancel', {}, theOperator),
      },
    ]
  }
  return units.flatMap(({ asks, why, unit }) =>
    asks
      ? {
          entry: asks.entry,
          kind: 'unit',
          summary: `Unit ${unit.name} of plan ${short(entry.id)}: see \`crewmesh diff ${short(asks.subject)}\`. ${why}${unit.success && ` Success: ${inline(unit.success)}`}`,
          settle: (approved: boolean) =>
            writeStep(
              core,
              entry.id,
              'approve',
              { ...answerTo(asks), items: [...asks.items, approved ? 'yes' : 'no'] },
              theOperator,
            ),
        }
      : [],
  )
}
