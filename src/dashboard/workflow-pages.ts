import type { Client } from '../client/connect.ts'
import type { Overview } from '../client/live.ts'
import type { Output } from '../client/types.ts'
import { accent, caution, type Line, nextStep, quoted, shortId, strong } from '../output/model/lines.ts'
import { planBlocks } from '../output/model/plan.ts'
import { packageLines, standingLines } from '../output/model/task.ts'
import { layOut } from '../output/terminal/table.ts'
import { diffPage } from './pages.ts'
import { type Offer, Pane } from './pane.ts'

// Pages about what a person decides. They are kept current while they are open.

type Task = Output<'taskShow'>
type Contents = { title: string; lines: Line[]; offers?: Offer[] }

async function currentPage(
  crew: Client,
  read: (crew: Client) => Promise<Contents>,
  shown?: Contents,
): Promise<Pane> {
  const contents = shown ?? (await read(crew))
  const page = new Pane(contents.title, contents.lines, contents.offers)
  page.successor = async (crew) => {
    const now = await read(crew)
    return JSON.stringify(now) === JSON.stringify(contents) ? undefined : currentPage(crew, read, now)
  }
  return page
}

/** With the tree that was shown, so that nothing else can be merged in its place. */
function shipOffers({ id, state, tree, target, station }: Task, here: string): Offer[] {
  if (state !== 'ready' || !tree || station !== here) return []
  return [
    {
      key: 'y',
      label: `merge into ${target}`,
      question: `Merge task ${shortId(id)} into ${target}?`,
      accept: (crew) => crew.taskShip({ id, tree }).then(() => `Shipped ${shortId(id)} to ${target}.`),
    },
    {
      key: 'n',
      label: 'hold',
      question: `Hold task ${shortId(id)}?`,
      accept: (crew) => crew.taskHold({ id }).then(() => `Task ${shortId(id)} is held.`),
    },
  ]
}

const evidenceLines = (task: Task): Line[] => [
  ...packageLines(task),
  ...(task.tree ? ['', ['To read the change: ', accent(`/diff ${shortId(task.id)}`)]] : []),
]

export const taskPage = (crew: Client, id: string, here: string): Promise<Pane> =>
  currentPage(crew, async (crew) => {
    const task = await crew.taskShow({ id })
    const standing =
      task.state !== 'ready'
        ? standingLines(task).slice(1)
        : task.station === here
          ? []
          : [nextStep(`Only ${task.station} can merge it`, `task ship ${shortId(task.id)}`)]
    return {
      title: `Ship package of task ${shortId(task.id)}`,
      lines: [...evidenceLines(task), '', ...standing],
      offers: shipOffers(task, here),
    }
  })

/** What it offers to merge is never later than the patch. */
export async function taskDiffPage(crew: Client, id: string, here: string): Promise<Pane> {
  const offers = shipOffers(await crew.taskShow({ id }), here)
  const page = await diffPage(crew, id)
  page.offers.push(...offers)
  return page
}

export const planPage = (crew: Client, id: string): Promise<Pane> =>
  currentPage(crew, async (crew) => ({
    title: `Plan ${shortId(id)}`,
    lines: await layOut(planBlocks(await crew.planShow({ id }))),
  }))

export async function answer(crew: Client, verb: 'approve' | 'deny', id: string): Promise<string> {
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
  const offer = (key: string, verb: 'approve' | 'deny', asking: string): Offer => ({
    key,
    label: verb,
    question: `${asking} request ${shortId(id)} from ${from}?`,
    accept: (crew) => answer(crew, verb, id),
  })
  return currentPage(crew, async (crew) => {
    if (!(await crew.approvals()).some((one) => one.id === id))
      return { title, lines: [...asked, '', caution('It is no longer waiting for an answer.')] }
    const lines = task ? [...asked, '', ...evidenceLines(await crew.taskShow({ id: task }))] : asked
    return station === here
      ? { title, lines, offers: [offer('y', 'approve', 'Approve'), offer('n', 'deny', 'Deny')] }
      : { title, lines: [...lines, '', nextStep(`Only ${station} can answer it`, `approve ${shortId(id)}`)] }
  })
}
