import type { Assignment } from '../../crew/assignments/assignment.ts'
import { short } from '../../crew/kernel/quoting.ts'
import type { Plan } from '../../crew/workflow/plan.ts'
import type { WithBranches } from '../assignments/branch-delivery.ts'
import { codeLeftBy } from '../assignments/snapshots.ts'
import type { Core } from '../kernel/core.ts'
import { moveBranch, writeStep } from './steps.ts'

// Collects and merges the changes of a plan's units. A unit's base is the integration branch as it stood when
// the unit began, however often the unit is reopened.

export async function collectUnit(
  core: Core & WithBranches,
  plan: Plan,
  name: string,
  run: Assignment,
): Promise<void> {
  const { project, snapshot } = await codeLeftBy(core, run)
  const items = await core.code.changedFiles(project, snapshot.base, snapshot.commit)
  await writeStep(core, plan.history.entry.id, 'collect', { name, subject: run.id, items })
}

export async function mergeUnit(core: Core, plan: Plan, name: string, run: Assignment): Promise<unknown> {
  const { head, history, facts } = plan
  const { id } = history.entry
  const about = { name, subject: run.id }
  const result = run.change ?? run.code?.snapshot
  const hasChanged = plan.units.find(({ unit }) => unit.name === name)?.files.length
  if (!hasChanged || !head || !facts.project || !result || !run.code)
    return writeStep(core, id, 'merge', about)

  const from = run.code.snapshot.base
  const merged =
    from === head.commit
      ? result
      : await core.code.combine(facts.project, { from, to: result.commit, onto: head.commit })
  if ('conflicts' in merged) return writeStep(core, id, 'conflict', { ...about, items: merged.conflicts })
  const snapshot = await core.code.commit(facts.project, {
    tree: merged.tree,
    parent: head.commit,
    author: core.crew.roster.address(run.persona, run.host),
    message: `Unit ${name} of plan ${short(id)}`,
  })
  return writeStep(core, id, 'merge', { ...about, snapshot })
}

export async function moveBranchToHead(core: Core, { history, head, facts }: Plan): Promise<void> {
  if (head && head !== facts.start) await moveBranch(core, history, head)
}
