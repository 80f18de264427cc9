import type { Client } from '../client/connect.ts'
import type { Overview } from '../client/live.ts'
import type { Output } from '../client/types.ts'
import { accent, caution, type Line, nextStep, quoted, shortId, strong } from '../output/model/lines.ts'
import { planBlocks } from '../output/model/plan.ts'
import { shipPackageLines, taskStatusLines } from '../output/model/task.ts'
import { layOut } from '../output/terminal/table.ts'
import { diffPage } from './pages.ts'
import { type PageAction, Pane } from './pane.ts'

// Pages for tasks, plans and requests. All but a task's diff are reloaded when their contents change.

type Task = Output<'taskShow'>
type Contents = { title: string; lines: Line[]; actions?: PageAction[] }

async function livePage(
  crew: Client,
  read: (crew: Client) => Promise<Contents>,
  shown?: Contents,
): Promise<Pane> {
  const contents = shown ?? (await read(crew))
  const page = new Pane(contents.title, contents.lines, contents.actions)
  page.reloadIfChanged = async (crew) => {
    const now = await read(crew)
    return JSON.stringify(now) === JSON.stringify(contents) ? undefined : livePage(crew, read, now)
  }
  return page
}

/** The actions on a ready task. Merging names the tree that was shown, so no other can be merged instead. */
function shipActions({ id, state, tree, target, station }: Task, here: string): PageAction[] {
  if (state !== 'ready' || !tree || station !== here) return []
  return [
    {
      key: 'y',
      label: `merge into ${target}`,
      question: `Merge task ${shortId(id)} into ${target}?`,
      run: (crew) => crew.taskShip({ id, tree }).then(() => `Shipped ${shortId(id)} to ${target}.`),
    },
    {
      key: 'n',
      label: 'hold',
      question: `Hold task ${shortId(id)}?`,
      run: (crew) => crew.taskHold({ id }).then(() => `Task ${shortId(id)} is held.`),
    },
  ]
}

const evidenceLines = (task: Task): Line[] => [
  ...shipPackageLines(task),
  ...(task.tree ? ['', ['To read the change: ', accent(`/diff ${shortId(task.id)}`)]] : []),
]

export const taskPage = (crew: Client, id: string, here: string): Promise<Pane> =>
  livePage(crew, async (crew) => {
    const task = await crew.taskShow({ id })
    const status =
      task.state !== 'ready'
        ? taskStatusLines(task).slice(1)
        : task.station === here
          ? []
          : [nextStep(`Only ${task.station} can merge it`, `task ship ${shortId(task.id)}`)]
    return {
      title: `Ship package of task ${shortId(task.id)}`,
      lines: [...evidenceLines(task), '', ...status],
      actions: shipActions(task, here),
    }
  })

/** The task is read before its patch, so the tree offered for merging is never newer than the patch shown. */
export async function taskDiffPage(crew: Client, id: string, here: string): Promise<Pane> {
  const actions = shipActions(await crew.taskShow({ id }), here)
  const page = await diffPage(crew, id)
  page.actions.push(...actions)
  return page
}

export const planPage = (crew: Client, id: string): Promise<Pane> =>
  livePage(crew, async (crew) => ({
    title: `Plan ${shortId(id)}`,
    lines: await layOut(planBlocks(await crew.planShow({ id }))),
  }))

export async function answerRequest(crew: Client, verb: 'approve' | 'deny', id: string): Promise<string> {
  const answered = await crew[verb]({ id })
  return `${answered.approved ? 'Approved' : 'Denied'} ${shortId(answered.id)}.`
}

export function requestPage(
  crew: Client,
  request: Overview['approvals'][number],
  here: string,
): Promise<Pane> {
  const { id, kind, from, summary, station, task } = request
  if (kind === 'ship' && task) return taskPage(crew, task, here)
  const title = `Request ${shortId(id)}`
  const asked = [[strong(from), ` asks (${kind}):`], ...quoted(summary)]
  const action = (key: string, verb: 'approve' | 'deny', label: string): PageAction => ({
    key,
    label: verb,
    question: `${label} request ${shortId(id)} from ${from}?`,
    run: (crew) => answerRequest(crew, verb, id),
  })
  return livePage(crew, async (crew) => {
    if (!(await crew.approvals()).some((one) => one.id === id))
      return { title, lines: [...asked, '', caution('It is no longer waiting for an answer.')] }
    const lines = task ? [...asked, '', ...evidenceLines(await crew.taskShow({ id: task }))] : asked
    return station === here
      ? { title, lines, actions: [action('y', 'approve', 'Approve'), action('n', 'deny', 'Deny')] }
      : { title, lines: [...lines, '', nextStep(`Only ${station} can answer it`, `approve ${shortId(id)}`)] }
  })
}
