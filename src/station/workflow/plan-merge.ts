import type { Assignment } from '../../crew/assignments/assignment.ts'
import { short } from '../../crew/kernel/quoting.ts'
import type { Plan } from '../../crew/workflow/plan.ts'
import { resultOf } from '../assignments/snapshots.ts'
import { type Leading, moveBranch, writeStep } from './steps.ts'

// A unit's base is the integration branch as it stood when the unit began, however often it is reopened.

export async function collectUnit(parts: Leading, plan: Plan, name: string, run: Assignment): Promise<void> {
  const { project, snapshot } = await resultOf(parts, run)
  const items = await parts.code.changedFiles(project, snapshot.base, snapshot.commit)
  await writeStep(parts, plan.story.entry.id, 'collect', { name, subject: run.id, items })
}

export async function mergeUnit(parts: Leading, plan: Plan, name: string, run: Assignment): Promise<unknown> {
  const { head, story, facts } = plan
  const { id } = story.entry
  const about = { name, subject: run.id }
  const result = run.change ?? run.code?.snapshot
  const hasChanged = plan.units.find(({ unit }) => unit.name === name)?.files.length
  if (!hasChanged || !head || !facts.project || !result || !run.code)
    return writeStep(parts, id, 'merge', about)

  const from = run.code.snapshot.base
  const merged =
    from === head.commit
      ? result
      : await parts.code.combine(facts.project, { from, to: result.commit, onto: head.commit })
  if ('conflicts' in merged) return writeStep(parts, id, 'conflict', { ...about, items: merged.conflicts })
  const snapshot = await parts.code.commit(facts.project, {
    tree: merged.tree,
    parent: head.commit,
    author: parts.crew.roster.address(run.persona, run.host),
    message: `Unit ${name} of plan ${short(id)}`,
  })
  return writeStep(parts, id, 'merge', { ...about, snapshot })
}

export async function showHead(parts: Leading, { story, head, facts }: Plan): Promise<void> {
  if (head && head !== facts.start) await moveBranch(parts, story, head)
}
