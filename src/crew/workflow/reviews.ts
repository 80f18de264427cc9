import type { Check } from '../../base/generated/records.ts'
import type { Assignment } from '../assignments/assignment.ts'
import type { Verdict } from '../kernel/kinds.ts'
import type { Persona } from '../personas/personas.ts'
import { advertOf } from '../personas/personas.ts'
import { isPerson, type WorkflowHistory } from './authorised-steps.ts'
import { isRunOf } from './checks.ts'
import type { Staff } from './staffing.ts'

/** The state of review of a task's change. */
export interface Reviews {
  /** The PASSes on the current tree that count. */
  passes: Verdict[]
  /** The distinct model families and people that gave those PASSes. */
  voices: string[]
  /** The REJECTs that still stand, on any of the task's trees. */
  rejects: Verdict[]
  /** Open assignments of reviewers on the current tree. */
  awaited: Assignment[]
}

/** A persona is the same reviewer on every host, but each station's operator is a separate reviewer. */
const reviewerOf = ({ entry }: Verdict) => (isPerson(entry) ? entry.station : entry.actor)

/**
 * `trees` are the task's versions, oldest first. `merged` are the merges of the last with a target that has
 * moved.
 */
export function reviewsOf(
  history: WorkflowHistory,
  task: { trees: string[]; merged: string[]; authors: string[]; checks: Check[] },
): Reviews {
  const { crew } = history
  const { trees, merged, authors, checks } = task
  const current = trees.at(-1) ?? ''

  // A PASS counts only from an assignment that the task itself summoned. Any other could have been shown
  // another diff, or been told to pass it.
  const runOf = ({ entry, facts }: Verdict) =>
    history
      .runsOf('review')
      .find(
        ({ id, host, code, phase }) =>
          id === entry.record.assignment &&
          host === entry.station &&
          code?.snapshot.tree === facts.subject &&
          phase === 'done',
      )
  const passesOn = (tree: string) =>
    crew.verdicts
      .gate(tree)
      .passes.filter((pass) => isPerson(pass.entry) || (runOf(pass) && !authors.includes(pass.entry.actor)))

  const isFromCheck = ({ entry }: Verdict) => {
    const run = entry.record.assignment && crew.assignments.get(entry.record.assignment)
    return run && checks.some((check) => isRunOf(check, run))
  }
  const isWaived = ({ entry }: Verdict) =>
    history.all('waive', 'review').some(({ facts }) => facts.items.includes(entry.id))
  const isSuperseded = (reject: Verdict) =>
    trees.includes(reject.facts.subject) &&
    trees
      .slice(trees.lastIndexOf(reject.facts.subject) + 1)
      .flatMap(passesOn)
      .some((pass) => reviewerOf(pass) === reviewerOf(reject))
  const rejects = [...new Set([...trees, ...merged])]
    .flatMap((tree) => crew.verdicts.gate(tree).rejects)
    .filter((reject) => !isFromCheck(reject) && !isWaived(reject) && !isSuperseded(reject))

  const passes = passesOn(current)
  const voices = passes.map((pass) =>
    isPerson(pass.entry) ? crew.roster.authorOf(pass.entry) : (runOf(pass)?.acceptance?.facts.family ?? ''),
  )
  const awaited = crew.assignments.open.filter(
    ({ code, persona, host }) =>
      code?.snapshot.tree === current && advertOf(crew, persona, host)?.role === 'reviewer',
  )
  return { passes, voices: [...new Set(voices)].filter(Boolean), rejects, awaited }
}

/**
 * The reviewers still to summon, each as a list of candidates: first those whose REJECT stands, then one from
 * each further model family until there would be enough.
 */
export function reviewersWanted(
  history: WorkflowHistory,
  staff: Staff,
  reviews: Reviews,
  task: { tree: string; authors: string[]; voices: number },
): Persona[][] {
  const { rejects, awaited, passes } = reviews
  const asked = history.runsOf('review').filter(({ code }) => code?.snapshot.tree === task.tree)
  const hasHadTurn = ({ name }: Persona) =>
    asked.some(({ persona, end }) => persona === name && !(end && history.isRetriedSince(end)))
  const free = staff.inRole('reviewer').filter((one) => !task.authors.includes(one.name) && !hasHadTurn(one))

  const wanted = [...new Set(rejects.map(reviewerOf))]
    .map((name) => free.filter((one) => one.name === name))
    .filter(({ length }) => length > 0)
  const underWay = asked.filter((run) => awaited.some(({ id }) => id === run.id))
  if (task.voices === 1)
    return wanted.length + underWay.length + passes.length > 0 || free.length === 0 ? wanted : [free]

  const coming = [
    ...underWay.map(({ persona, host }) => advertOf(history.crew, persona, host)),
    ...wanted.map(([one]) => one),
  ]
  const voices = new Set([...reviews.voices, ...coming.flatMap((one) => one?.family || [])])
  for (const { family } of free) {
    if (!family || voices.has(family) || voices.size >= task.voices) continue
    voices.add(family)
    wanted.push(free.filter((one) => one.family === family))
  }
  return wanted
}
