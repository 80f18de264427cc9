import type { Entry } from '../../log/entry.ts'
import type { FactsOf, kinds } from '../kernel/kinds.ts'
import { covers } from '../personas/ownership.ts'
import { isAfter, isPerson, type Snapshot, type Step, type WorkflowHistory } from './authorised-steps.ts'
import { type CheckResult, checkResult } from './checks.ts'
import { type Reviews, reviewsOf } from './reviews.ts'
import { Staff } from './staffing.ts'

export const sizes = ['trivial', 'standard', 'complex'] as const
export type TaskSize = (typeof sizes)[number]
export type TaskFacts = FactsOf<typeof kinds.task>
export type TaskVersion = Step & { snapshot: Snapshot }

/** What a task's records show, before any gate has judged it. */
export interface Evidence {
  history: WorkflowHistory
  facts: TaskFacts
  staff: Staff
  triage: { entry: Entry; size: TaskSize } | undefined
  research: { entry: Entry; report: string } | undefined
  design: { entry: Entry; report: string; files: string[] } | undefined
  /** Each version of the change, as one commit on its base. */
  versions: TaskVersion[]
  /**
   * The last version, or its merge with a target branch that has moved. This is what is checked and shipped.
   */
  final: TaskVersion | undefined
  authors: string[]
  checks: CheckResult[]
  reviews: Reviews
  /** Changed files that the design does not list. */
  strays: string[]
  /** Changed files that define a check or the project's rules. */
  guarded: string[]
  shipped: Step | undefined
}

export function evidenceOf(history: WorkflowHistory, facts: TaskFacts): Evidence {
  const { crew, entry } = history
  const withCode = (steps: Step[]) =>
    steps.flatMap((step) => (step.facts.snapshot ? { ...step, snapshot: step.facts.snapshot } : []))
  const versions = withCode(history.all('candidate'))
  const version = versions.at(-1)
  const merges = withCode(history.all('merge')).filter((merge) => isAfter(merge.entry, version?.entry))
  const final = merges.at(-1) ?? version
  const sources = versions.flatMap(
    ({ facts }) => (facts.subject && crew.assignments.get(facts.subject)) || [],
  )
  const writers = [
    ...history.runsOf('implement'),
    ...sources.flatMap((run) => crew.assignments.followUpChain(run)),
  ]
  const authors = [...new Set(writers.filter(({ change }) => change).map(({ persona }) => persona))]
  const treesOf = (steps: TaskVersion[]) => steps.map(({ snapshot }) => snapshot.tree)
  const design = designIn(history)
  const changed = version?.facts.items ?? []
  const staff = new Staff(crew, entry.station, facts.project.id)
  const shipped = history.all('ship').find((step) => step.entry.station === entry.station)

  const checks = facts.checks.map((check): CheckResult => {
    const result = checkResult(crew, check, final?.snapshot.tree ?? '')
    const isOutOfReach = shipped || staff.checkers(check.persona).length === 0
    // A waiver carries over to the merge with a moved target only if the check cannot be run on the merge.
    const trees = [final?.snapshot.tree, isOutOfReach && version?.snapshot.tree]
    const isWaived = history
      .all('waive', 'checks')
      .some(({ facts }) => trees.includes(facts.subject) && facts.items.includes(check.name))
    if (result.state === 'passed') return result
    if (isWaived) return { ...result, state: 'waived' }
    if (result.state === 'failed') return result
    const run = history
      .runsOf('check', check.name)
      .findLast(({ code }) => code?.snapshot.tree === final?.snapshot.tree)
    if (run && !run.end) return { ...result, run, state: 'running' }
    const isSkipped = check.optional && isOutOfReach
    return { ...result, run, state: isSkipped ? 'skipped' : 'missing' }
  })

  return {
    history,
    facts,
    staff,
    design,
    versions,
    final,
    authors,
    checks,
    shipped,
    triage: triageIn(history, facts),
    research: researchIn(history),
    reviews: reviewsOf(history, {
      trees: treesOf(versions),
      merged: treesOf(merges),
      authors,
      checks: facts.checks,
    }),
    strays: design ? changed.filter((path) => !covers(design.files, path)) : [],
    // Case is ignored, because some file systems treat names that differ only in case as the same file.
    guarded: changed.filter((path) =>
      covers(
        facts.guarded.map((glob) => glob.toLowerCase()),
        path.toLowerCase(),
      ),
    ),
  }
}

/** A lead can raise a task's class, and only a person can lower it. */
function triageIn(history: WorkflowHistory, facts: TaskFacts): Evidence['triage'] {
  let triage: Evidence['triage']
  for (const { entry, name } of [
    { entry: history.entry, name: facts.size },
    ...history.all('triage').map(({ entry, facts }) => ({ entry, name: facts.name })),
  ]) {
    const size = sizes.find((one) => one === name)
    if (size && (!triage || isPerson(entry) || sizes.indexOf(size) > sizes.indexOf(triage.size)))
      triage = { entry, size }
  }
  return triage
}

/** Whether a report is whole, says something, and has no REJECT. */
export function isSound({ crew }: WorkflowHistory, report: string): boolean {
  const closed = report ? crew.reports.get(report)?.closed : undefined
  return (
    closed !== undefined &&
    !closed.cutShort &&
    closed.blob.bytes > 0 &&
    crew.verdicts.gate(report).rejects.length === 0
  )
}

function researchIn(history: WorkflowHistory): Evidence['research'] {
  const given = history.all('research').map(({ entry, facts }) => ({ entry, report: facts.subject }))
  const found = history
    .runsOf('research')
    .flatMap(({ phase, end, report }) => (phase === 'done' && end && report ? { entry: end, report } : []))
  return [...found, ...given].findLast(({ report }) => isSound(history, report))
}

/**
 * Whether implementation of a design has begun, by `at` if that is given. From then on only a person can
 * replace the design, since otherwise an agent could widen its list of files.
 */
export function isDesignFixed(history: WorkflowHistory, at?: Entry): boolean {
  const first = history.all('design')[0]?.entry
  const attempts = [
    ...history.runsOf('implement').map(({ summons }) => summons),
    ...history.all('candidate').map(({ entry }) => entry),
  ]
  return first !== undefined && attempts.some((entry) => isAfter(entry, first) && !(at && isAfter(entry, at)))
}

function designIn(history: WorkflowHistory): Evidence['design'] {
  const designs = history.all('design').flatMap(({ entry, facts }) => {
    const run = history.runsOf('design').find(({ id }) => id === entry.record.assignment)
    const report = run?.report ?? facts.subject
    const isWhole = run
      ? run.phase === 'done' && isSound(history, report)
      : !report || isSound(history, report)
    const counts = isWhole && facts.items.length > 0 && (isPerson(entry) || !isDesignFixed(history, entry))
    return counts ? { entry, report, files: facts.items } : []
  })
  return designs.at(-1)
}
