import { limits } from '../../base/limits.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import type { Briefing } from '../../crew/assignments/briefing.ts'
import type { Verdict } from '../../crew/kernel/kinds.ts'
import { paragraphs, quote, section, short } from '../../crew/kernel/quoting.ts'
import { wordsOf } from '../../crew/verdicts/view.ts'
import { isAfter, type WorkflowHistory } from '../../crew/workflow/authorised-steps.ts'
import { namePaths, type Summoning } from '../../crew/workflow/gate-state.ts'
import { objectionsTo } from '../../crew/workflow/gates.ts'
import type { Plan, UnitState } from '../../crew/workflow/plan.ts'
import type { Task } from '../../crew/workflow/task.ts'
import { renderResult } from '../assignments/for-model.ts'
import type { Core } from '../kernel/core.ts'
import { reportExcerpt } from '../reports/excerpts.ts'

// What each persona in a task or a plan is told.

const quoteReport = async (core: Core, heading: string, report: string | undefined) =>
  report ? section(`${heading}:`, await reportExcerpt(core, report, 0)) : ''

function findings({ crew }: Core, verdicts: Verdict[]): string {
  const told = verdicts.map((verdict) => {
    const { reason, observations } = wordsOf(verdict)
    const cut = (text: string) => quote(text.slice(0, limits.excerptBytes))
    return paragraphs(
      `REJECT from ${crew.roster.authorOf(verdict.entry)}:\n${cut(reason)}`,
      observations && `Observations, which do not block:\n${cut(observations)}`,
    )
  })
  return paragraphs(...told)
}

const amendments = (history: WorkflowHistory, name: string) =>
  paragraphs(
    ...history
      .all('retry', name)
      .map(
        ({ entry }) => entry.text && `Added by ${history.crew.roster.authorOf(entry)}:\n${quote(entry.text)}`,
      ),
  )

export async function taskBriefing(core: Core, task: Task, { step }: Summoning): Promise<Briefing> {
  const { history, research, design, reviews, strays, guarded } = task
  const id = short(history.entry.id)
  const goal = history.entry.text
  const added = amendments(history, '')
  const sentBack = () =>
    findings(
      core,
      history.runsOf(step).flatMap(({ report }) => (report ? core.crew.verdicts.gate(report).rejects : [])),
    )
  const plan = async () =>
    paragraphs(
      await quoteReport(core, 'The design', design?.report),
      design?.entry.text && `It leaves alone:\n${quote(design.entry.text)}`,
    )

  switch (step) {
    case 'triage':
      return {
        goal,
        task: `Class task ${id} with the task tool (action advance), then finish. Summon nobody: the station does that. It is trivial if it is small, plain and hard to get wrong; complex if it is wide or risky; and otherwise standard.`,
      }
    case 'research':
      return {
        goal,
        situation: paragraphs(sentBack(), added),
        task: `Do the research for task ${id}: how the code works today, and what a change must respect. Change nothing.`,
      }
    case 'design':
      return {
        goal,
        situation: paragraphs(await quoteReport(core, 'The research', research?.report), sentBack(), added),
        task: `Design task ${id}, which is ${task.triage?.size}. Name the files that it will change, and what it leaves alone, with the design tool. Then finish, with the design as your summary. Change nothing.`,
      }
    case 'implement': {
      const failed = await Promise.all(
        objectionsTo(task)
          .failed.flatMap(({ run }) => run ?? [])
          .map((run) => renderResult(core, run)),
      )
      const objections = paragraphs(findings(core, reviews.rejects), ...failed)
      return {
        task: goal,
        situation: paragraphs(
          objections && `This was sent back. Mend what stands against it.\n\n${objections}`,
          await plan(),
          added,
        ),
        files: design?.files,
        constraints:
          design && 'A change to any file but the key files holds the task up until a person accepts it.',
      }
    }
    case 'review':
      return {
        goal,
        task: `Review the change for task ${id}. Give a verdict: what blocks it goes in reason, and anything else in observations.`,
        situation: paragraphs(
          await plan(),
          strays.length > 0 && `Outside the design: ${namePaths(strays)}.`,
          guarded.length > 0 && `These define the checks: ${namePaths(guarded)}.`,
          section('Of an earlier version:', findings(core, reviews.rejects)),
        ),
      }
    default:
      return { task: `Check the change for task ${id}.` }
  }
}

async function reportsOf(core: Core, units: UnitState[]): Promise<string> {
  const told = units.map(({ unit, run }, index) =>
    index < limits.briefedReports
      ? quoteReport(core, `Report of ${unit.name}`, run?.report)
      : run?.report && `${unit.name} wrote report ${short(run.report)}.`,
  )
  return paragraphs(...(await Promise.all(told)))
}

export const synthesisRequest = 'Say what the units add up to, and raise every contradiction between them.'

export async function planBriefing(core: Core, plan: Plan, { step, name }: Summoning): Promise<Briefing> {
  const { history, file, units } = plan
  const own = units.find(({ unit }) => unit.name === name)
  const goal = file.goal || file.title
  if (!own) {
    const situation = paragraphs(
      await quoteReport(core, 'The closing report', plan.report?.facts.subject),
      await reportsOf(core, units),
    )
    return {
      goal,
      situation,
      task: `Plan ${short(history.entry.id)} has run. ${synthesisRequest} Summon nobody, and finish with that as your summary.`,
    }
  }
  const { unit, run, lastFailure, files } = own
  if (step !== 'unit') {
    const question =
      step === 'consent'
        ? `Unit ${name} changes a manifest that you own, among ${namePaths(files)}. Give a verdict on that.`
        : `Give a verdict on whether unit ${name} meets the success criteria.`
    const situation = paragraphs(
      `Its task:\n${quote(unit.task)}`,
      await quoteReport(core, 'Its report', run?.report),
    )
    return { goal, situation, task: question, success: step === 'verify' ? unit.success : '' }
  }

  const judges = (tried: Assignment) =>
    [...history.runsOf('consent', name), ...history.runsOf('verify', name)].filter(({ summons }) =>
      isAfter(summons, tried.summons),
    )
  const failure = run ? await Promise.all([run, ...judges(run)].map((one) => renderResult(core, one))) : []
  return {
    goal,
    task: unit.task,
    situation: paragraphs(
      unit.context,
      await reportsOf(
        core,
        units.filter((one) => unit.dependencies.includes(one.unit.name)),
      ),
      section('The last try was not accepted.', lastFailure, ...failure),
      amendments(history, name),
    ),
    files: unit.files,
    constraints: paragraphs(
      unit.constraints,
      unit.files.length > 0
        ? 'Leave every file but the key files as it was when the unit began.'
        : 'Leave every file as it was when the unit began.',
    ),
    deliverable: unit.deliverable,
    success: unit.success,
  }
}
