import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { until } from '../../base/waiting.ts'
import { short } from '../../crew/kernel/quoting.ts'
import { type Task, taskFrom } from '../../crew/workflow/task.ts'
import { findTarget, forkOf } from '../../host/code/index.ts'
import { id } from '../kernel/inputs.ts'
import { type Caller, call } from '../kernel/operation.ts'
import type { Station } from '../server/start-services.ts'
import { findTask, takeStep } from './change.ts'
import { changeTask, gateClosed, homeCheckout } from './task-change.ts'
import { rebase } from './task-versions.ts'

/** Merges a task into its target. If that has moved, it waits while the merged tree is checked. It never pushes. */
export const taskShip = call({
  who: 'operator',
  input: z.strictObject({
    id,
    /** The tree that the person was shown. Any other is refused. */ tree: z.string().optional(),
  }),
  async run(station, input, caller) {
    const { crew } = station
    const { story, facts, versions } = await findTask(station, input.id)
    const tree = input.tree ?? versions.at(-1)?.snapshot.tree
    const current = () => taskFrom(crew, { entry: story.entry, facts })
    while (true) {
      const view = await changeTask(station, input.id, (task) => shipOrRebase(station, task, tree, caller))
      if (current().shipped) return view
      await until(
        () => current().state !== 'working' || current().closed?.name !== 'checks',
        [[crew, 'work']],
        caller,
      )
    }
  },
})

async function shipOrRebase(
  station: Station,
  task: Task,
  tree: string | undefined,
  { actor }: Caller,
): Promise<unknown> {
  const { story, facts, final } = task
  const version = task.versions.at(-1)
  const checkout = homeCheckout(station, task)
  const failed = task.checks.filter(({ state }) => state === 'failed').map(({ name }) => name)
  if (failed.length > 0 && final !== version)
    throw new CrewError(
      'gate-closed',
      `Nothing was shipped: ${facts.target} has moved, and the merged tree fails ${failed.join(', ')}. See \`crewmesh task show ${short(story.entry.id)}\`.`,
    )
  if (task.closed || !final || !version) throw gateClosed(task)
  if (version.snapshot.tree !== tree)
    throw new CrewError(
      'gate-closed',
      'The change is no longer the one that you were shown. Look at it again.',
    )

  const { snapshot } = final
  const { tip } = await findTarget(checkout, facts.target)
  // A crash may have come between moving the branch and recording that.
  const isIn = (await forkOf(checkout, tip, snapshot.commit)) === snapshot.commit
  if (!isIn && tip !== snapshot.base) {
    await station.code.snapshot(checkout, { ref: tip, base: tip })
    if (task.state === 'held') await takeStep(station, story, 'resume', actor)
    return rebase(station, task, version.snapshot, tip)
  }
  if (!isIn) await station.code.ship(checkout, facts.target, snapshot)
  return takeStep(station, story, 'ship', actor, { subject: snapshot.commit })
}
