import type { Verdict } from '../../crew/kernel/kinds.ts'
import { timeOf } from '../../crew/kernel/kinds.ts'
import { wordsOf } from '../../crew/verdicts/view.ts'
import { tokensOf, type WorkflowHistory } from '../../crew/workflow/authorised-steps.ts'
import type { Plan } from '../../crew/workflow/plan.ts'
import type { Task } from '../../crew/workflow/task.ts'
import type { Core } from '../kernel/core.ts'
import { branchOfWorkflow } from './steps.ts'

// Tasks and plans as callers see them.

function common({ crew, localStore }: Core, { entry, runs, tokens }: WorkflowHistory, hasBranch: boolean) {
  const problem = localStore.get('landing', entry.id)?.problem
  return {
    id: entry.id,
    from: crew.roster.authorOf(entry),
    /** The station that made the workflow and drives it. */
    station: crew.roster.nameOf(entry.station),
    time: timeOf(entry),
    /** The workflow's branch, in the repository on that station. */
    branch: hasBranch && !problem ? branchOfWorkflow(entry) : null,
    branchProblem: problem ?? null,
    tokens,
    costUsd: runs.reduce((sum, { progress }) => sum + (progress?.facts.microUsd ?? 0), 0) / 1e6,
  }
}

export function describeTask(core: Core, task: Task) {
  const { crew, mesh } = core
  const { history, facts, state, phase, gates, closed, design, versions, final, reviews } = task
  const home = history.entry.station
  const verdict = (one: Verdict) => ({
    id: one.entry.id,
    by: crew.roster.authorOf(one.entry),
    result: one.facts.pass ? ('PASS' as const) : ('REJECT' as const),
    family: crew.assignments.get(one.entry.record.assignment)?.acceptance?.facts.family || null,
    ...wordsOf(one),
  })
  const isStalled = task.needs.length > 0 && home !== crew.self && !mesh.isOnline(home)
  const halt =
    state === 'held' || state === 'cancelled' ? history.last(state === 'held' ? 'hold' : 'cancel') : undefined
  return {
    ...common(core, history, final !== undefined),
    text: history.entry.text,
    project: facts.project.name,
    target: facts.target,
    class: task.triage?.size ?? null,
    state,
    phase,
    /** The first gate that is closed. */
    gate: closed?.name ?? null,
    reason:
      (halt
        ? halt.entry.text
        : isStalled
          ? `It goes on when ${crew.roster.nameOf(home)} is back.`
          : closed?.why) || null,
    /** The closed gate needs only a person's approval. */
    isAsking: closed?.asks !== undefined,
    gates,
    /** The gates that ask a person. */
    asks: facts.asks,
    round: versions.length,
    rounds: facts.rounds,
    research: task.research?.report ?? null,
    design: design
      ? { report: design.report || null, files: design.files, leavesAlone: design.entry.text }
      : null,
    authors: task.authors,
    /** The implementer's report on the current version. */
    report: crew.assignments.get(versions.at(-1)?.facts.subject ?? '')?.report ?? null,
    /** The tree that is reviewed. */
    tree: versions.at(-1)?.snapshot.tree ?? null,
    /** The commit that would be shipped, or was. */
    commit: final?.snapshot.commit ?? null,
    files: versions.at(-1)?.facts.items ?? [],
    outsideDesign: task.strays,
    definesChecks: task.guarded,
    checks: task.checks.map(({ name, state, optional, run }) => ({
      name,
      state,
      optional,
      assignment: run?.id ?? null,
    })),
    verdicts: [...reviews.passes, ...reviews.rejects].map(verdict),
    waivers: history
      .all('waive')
      .map(({ entry, facts }) => ({ gate: facts.name, by: crew.roster.authorOf(entry), reason: entry.text })),
  }
}

export function describePlan(core: Core, plan: Plan) {
  const { history, facts, file, state, head, report, synthesis } = plan
  const given = history.last('synthesis')?.facts.subject
  return {
    ...common(core, history, head !== facts.start),
    title: file.title,
    goal: file.goal,
    project: facts.project?.name ?? null,
    state,
    reason: history.whyStuck() ?? null,
    /** The ids of the closing report, and of the lead's synthesis. */
    report: report?.facts.subject ?? null,
    synthesis: given ?? (synthesis?.phase === 'done' ? synthesis.report : undefined) ?? null,
    units: plan.units.map(({ unit, wave, state, why, run, files, conflicts }) => ({
      ...unit,
      wave,
      state,
      reason: why || null,
      persona: run ? core.crew.roster.address(run.persona, run.host) : (unit.persona ?? null),
      assignment: run?.id ?? null,
      report: run?.report ?? null,
      tries: history.runsOf('unit', unit.name).length,
      changed: files,
      conflicts,
      tokens: tokensOf(history.runs.filter(({ part }) => part?.name === unit.name)),
    })),
  }
}

export type TaskView = ReturnType<typeof describeTask>
export type PlanView = ReturnType<typeof describePlan>
