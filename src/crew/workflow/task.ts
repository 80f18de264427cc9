import type { Crew } from '../kernel/crew.ts'
import type { TypedEntry } from '../kernel/kinds.ts'
import { isAfter, isPerson, WorkflowHistory } from './authorised-steps.ts'
import { type Evidence, evidenceOf, type TaskFacts } from './evidence.ts'
import { blocked, type GateState, type Need, waiting } from './gate-state.ts'
import { type GateName, gates, implementersOf, topicsOf, voicesNeeded } from './gates.ts'

export type TaskState = GateState['state'] | 'ready' | 'held' | 'cancelled' | 'shipped' | 'contested'
export type TaskPhase = 'triage' | 'research' | 'design' | 'implement' | 'review' | 'ship'

export interface Task extends Evidence {
  state: TaskState
  phase: TaskPhase
  gates: { name: GateName; state: 'met' | 'skipped' | 'waived' | 'pending' | GateState['state'] }[]
  /** The first gate that is closed. */
  closed: (GateState & { name: GateName }) | undefined
  needs: Need[]
}

/**
 * Computes a task from its records. No other state is stored, so every station gets the same result and a
 * restart loses nothing.
 */
export function taskFrom(crew: Crew, { entry, facts }: TypedEntry<TaskFacts>): Task {
  const history = new WorkflowHistory(crew, entry)
  const evidence = evidenceOf(history, facts)
  let closed: Task['closed']
  const judged = (Object.keys(gates) as GateName[]).map((name) => {
    if (closed) return { name, state: 'pending' as const }
    const found = judge(evidence, name)
    if (typeof found === 'string') return { name, state: found }
    const trouble = history.whyStuck()
    closed = { ...(trouble ? blocked(trouble) : found), name }
    return { name, state: closed.state }
  })

  const hold = history.last('hold')
  const resume = history.last('resume')
  let state: TaskState = closed?.state ?? 'ready'
  if (hold && isAfter(hold.entry, resume?.entry)) state = 'held'
  if (history.last('cancel')) state = 'cancelled'
  if (evidence.shipped) state = closed ? 'contested' : 'shipped'
  const phase = closed && !evidence.shipped ? phaseOf(closed.name) : 'ship'
  return {
    ...evidence,
    state,
    phase,
    gates: judged,
    closed,
    needs: state === 'working' ? (closed?.needs ?? []) : [],
  }
}

const phaseOf = (gate: GateName): TaskPhase =>
  gate === 'checks' || gate === 'scope' || gate === 'guard' ? 'review' : gate

/**
 * Evaluates one gate. A gate that the project's rules make interactive also needs a person's approval, unless
 * a person supplied its evidence.
 */
function judge(evidence: Evidence, name: GateName): GateState | 'met' | 'skipped' | 'waived' {
  const found = gates[name](evidence)
  if (typeof found === 'string' || 'state' in found) return found
  const { by, subject, what } = found
  const isApproved = evidence.history.all('approve', name).some(({ facts }) => facts.subject === subject)
  if (!evidence.facts.asks.includes(name) || isPerson(by) || isApproved) return 'met'
  return waiting(`${what} A person must approve that.`, { entry: by, name, subject, items: [] })
}

/** Warnings about the gates that this crew has no personas to pass, each with its remedies. */
export function foreseeGaps(task: Task): string[] {
  const { staff, facts, triage } = task
  const implementers = implementersOf(task)
  const reviewers = staff.inRole('reviewer')
  const families = [...new Set(reviewers.flatMap(({ family }) => family || []))]
  const unlessTrivial = triage ? '' : ', unless the task is trivial'
  const needsMore = voicesNeeded(task) > 1
  const lacks = (role: string) => needsMore && staff.specialists(role, topicsOf(task)).length === 0
  return [
    lacks('researcher') &&
      `Nobody can do the research${unlessTrivial}. Add a researcher, give a report with \`task advance --report\`, or waive it.`,
    lacks('architect') &&
      `Nobody can do the design${unlessTrivial}. Add an architect, give one with \`task advance --file\`, or waive it.`,
    implementers.length === 0 &&
      'Nobody can implement it. Add an engineer, or give the change with `task advance --ref`.',
    ...facts.checks.map(
      ({ name, persona, optional }) =>
        !optional &&
        staff.checkers(persona).length === 0 &&
        `No host offers the check ${name}. Run \`persona add ${persona} --role tester --run COMMAND\` on one, or waive it.`,
    ),
    needsMore
      ? families.length < 2 &&
        `Its review needs two model families or people${unlessTrivial}, and the crew's reviewers have ${families.length > 0 ? `only ${families[0]}` : 'no known family'}. Add a reviewer of another family, review it yourself with \`verdict pass --subject ID\`, or waive it.`
      : reviewers.length === 0 &&
        'There is no reviewer. Add one, review it yourself with `verdict pass --subject ID`, or waive it.',
  ].filter((gap) => gap !== false)
}
