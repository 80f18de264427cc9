import type { Check } from '../../base/generated/records.ts'
import type { Assignment } from '../assignments/assignment.ts'
import type { Verdict } from '../kernel/kinds.ts'
import type { Persona } from '../personas/personas.ts'
import { advertOf } from '../personas/personas.ts'
import { isPerson, type WorkflowHistory } from './authorised-steps.ts'
import { isRunOf } from './checks.ts'
import type { Staff } from './staffing.ts'

/** What reviewers have made of a task's change. */
export interface Reviews {
  /** Those on its current tree that count. */
  passes: Verdict[]
  /** The model families and the people among them. */
  voices: string[]
  /** Those that still stand, on whichever of its trees. */
  rejects: Verdict[]
  /** Reviewers that have been summoned to its current tree, and have not ended. */
  awaited: Assignment[]
}

/** A persona is one reviewer on whichever host, and each station's operator is another. */
const reviewerOf = ({ entry }: Verdict) => (isPerson(entry) ? entry.station : entry.actor)

/** `trees` are the task's versions, oldest first, and `merged` what became of the last on a moved target. */
export function reviewsOf(
  history: WorkflowHistory,
  task: { trees: string[]; merged: string[]; authors: string[]; checks: Check[] },
): Reviews {
  const { crew } = history
  const { trees, merged, authors, checks } = task
  const current = trees.at(-1) ?? ''

  // Only the task's own summons counts: any other could have shown another diff, or asked for a PASS.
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
  const isOutgrown = (reject: Verdict) =>
    trees.includes(reject.facts.subject) &&
    trees
      .slice(trees.lastIndexOf(reject.facts.subject) + 1)
      .flatMap(passesOn)
      .some((pass) => reviewerOf(pass) === reviewerOf(reject))
  const rejects = [...new Set([...trees, ...merged])]
    .flatMap((tree) => crew.verdicts.gate(tree).rejects)
    .filter((reject) => !isFromCheck(reject) && !isWaived(reject) && !isOutgrown(reject))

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

/** Who has yet to be asked: whoever's REJECT stands, then one of each further family until there would be enough. */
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
