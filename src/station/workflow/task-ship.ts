import { CrewError } from '../../base/errors.ts'
import { until } from '../../base/waiting.ts'
import { short } from '../../crew/kernel/quoting.ts'
import { type Task, taskFrom } from '../../crew/workflow/task.ts'
import { findTarget, forkOf } from '../../host/code/index.ts'
import type { Core } from '../kernel/core.ts'
import type { Caller } from '../kernel/operation.ts'
import { findTask, takeStep } from './change.ts'
import { changeTask, gateClosed, homeCheckout } from './task-change.ts'
import { rebase } from './task-versions.ts'

/** Merges a task into its target. If the target has moved, waits while the merged tree is checked. */
export async function shipTask(core: Core, input: { id: string; tree?: string | undefined }, caller: Caller) {
  const { crew } = core
  const { history, facts, versions } = await findTask(core, input.id)
  const tree = input.tree ?? versions.at(-1)?.snapshot.tree
  const current = () => taskFrom(crew, { entry: history.entry, facts })
  while (true) {
    const view = await changeTask(core, input.id, (task) => shipOrRebase(core, task, tree, caller))
    if (current().shipped) return view
    await until(
      () => current().state !== 'working' || current().closed?.name !== 'checks',
      [[crew, 'records']],
      caller,
    )
  }
}

async function shipOrRebase(
  core: Core,
  task: Task,
  tree: string | undefined,
  { actor }: Caller,
): Promise<unknown> {
  const { history, facts, final } = task
  const version = task.versions.at(-1)
  const checkout = homeCheckout(core, task)
  const failed = task.checks.filter(({ state }) => state === 'failed').map(({ name }) => name)
  if (failed.length > 0 && final !== version)
    throw new CrewError(
      'gate-closed',
      `Nothing was shipped: ${facts.target} has moved, and the merged tree fails ${failed.join(', ')}. See \`crewmesh task show ${short(history.entry.id)}\`.`,
    )
  if (task.closed || !final || !version) throw gateClosed(task)
  if (version.snapshot.tree !== tree)
    throw new CrewError(
      'gate-closed',
      'The change is no longer the one that you were shown. Look at it again.',
    )

  const { snapshot } = final
  const { tip } = await findTarget(checkout, facts.target)
  // The target may already hold the commit, if the station crashed after moving it and before recording that.
  const isIn = (await forkOf(checkout, tip, snapshot.commit)) === snapshot.commit
  if (!isIn && tip !== snapshot.base) {
    await core.code.snapshot(checkout, { ref: tip, base: tip })
    if (task.state === 'held') await takeStep(core, history, 'resume', actor)
    return rebase(core, task, version.snapshot, tip)
  }
  if (!isIn) await core.code.ship(checkout, facts.target, snapshot)
  return takeStep(core, history, 'ship', actor, { subject: snapshot.commit })
}
