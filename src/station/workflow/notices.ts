import { short } from '../../crew/kernel/quoting.ts'
import { isPerson } from '../../crew/workflow/authorised-steps.ts'
import type { Plan } from '../../crew/workflow/plan.ts'
import type { Task } from '../../crew/workflow/task.ts'
import type { Workflow } from '../../crew/workflow/workflow.ts'
import { isPlan } from '../../crew/workflow/workflow.ts'
import { synthesisRequest } from './briefings.ts'
import { taskHeadline } from './for-model.ts'

/** What the maker of a task or a plan should be told, once for each cause. */
type Notice = { cause: string; text: string } | undefined

export const noticeFor = (workflow: Workflow): Notice =>
  isPlan(workflow) ? planNotice(workflow) : taskNotice(workflow)

function taskNotice({ history, state, phase, closed, versions }: Task): Notice {
  const { entry } = history
  const byPerson = isPerson(entry)
  // A person gets no notice of a shipped or cancelled task, since a person's own command did that.
  if (state === 'working' || state === 'held' || (byPerson && (state === 'shipped' || state === 'cancelled')))
    return undefined
  const next = byPerson
    ? `See \`crewmesh task ${state === 'ready' ? 'ship' : 'show'} ${short(entry.id)}\`.`
    : 'The task tool shows it.'
  const cause = [entry.id, state, closed?.name, versions.length, history.all('retry').length].join('/')
  return { cause, text: `${taskHeadline({ id: entry.id, state, phase })} ${next}` }
}

function planNotice({ history, state, units, report, needs }: Plan): Notice {
  const { entry } = history
  const id = short(entry.id)
  const byPerson = isPerson(entry)
  const next = byPerson ? `See \`crewmesh plan show ${id}\`.` : 'The plan tool shows it.'
  if (state === 'done' || state === 'partial' || (state === 'cancelled' && !byPerson && needs.length === 0)) {
    const request =
      byPerson || !report
        ? ''
        : ` Read the units' reports, and give the plan tool your synthesis. ${synthesisRequest}`
    return {
      cause: `${entry.id}/${state}/${report?.entry.id}`,
      text: `Plan ${id} is ${state}. ${next}${request}`,
    }
  }
  const stuck = units.filter((one) => one.state === 'failed' || one.state === 'waiting')
  if (
    stuck.length === 0 ||
    state === 'cancelled' ||
    !units.some((one) => ['running', 'waiting'].includes(one.state))
  )
    return undefined
  const cause = [
    entry.id,
    ...stuck.map(({ unit, state, run }) => `${unit.name}/${state}/${short(run?.id ?? '')}`),
  ].join('/')
  return {
    cause,
    text: `In plan ${id}, ${stuck.map(({ unit, state }) => `${unit.name} ${state === 'failed' ? 'has failed' : 'is waiting'}`).join(' and ')}. ${next}`,
  }
}
