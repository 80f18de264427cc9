import { limits } from '../../base/limits.ts'
import type { Entry } from '../../log/entry.ts'
import { short } from '../kernel/quoting.ts'
import { leadRole, startedAsLead } from '../personas/leads.ts'
import { isAfter, isPerson } from './authorised-steps.ts'
import { type Evidence, isDesignFixed } from './evidence.ts'
import { attempt, blocked, type GateState, namePaths, onIt, waiting, working } from './gate-state.ts'
import { reviewersWanted } from './reviews.ts'
import { canImplement } from './staffing.ts'

// A task's gates, in order. Each returns the evidence that meets it, or the reason why it is closed.

/** The evidence that meets a gate. A person is shown it if the project's rules make that gate interactive. */
export interface Met {
  by: Entry
  subject: string
  what: string
}

export type GateResult = Met | GateState | 'skipped' | 'waived' | 'met'

const isWaived = ({ history }: Evidence, gate: string, tree?: string) =>
  history.all('waive', gate).some(({ facts }) => tree === undefined || facts.subject === tree)

/** The paths or subsystems that a task is about, for finding their owner. */
export const topicsOf = ({ facts, design, history }: Evidence): string[] =>
  facts.owner
    ? [facts.owner]
    : (design?.files ?? history.entry.text.slice(0, limits.ownerSearchLength).match(/[\w./-]*\w/g) ?? [])

/** How many model families or people must pass the change. If one is enough, any PASS will do. */
export const voicesNeeded = ({ triage }: Evidence): number => (triage?.size === 'trivial' ? 1 : 2)

function triage({ triage, history, staff, facts }: Evidence): GateResult {
  if (triage) return { by: triage.entry, subject: triage.entry.id, what: `It is classed as ${triage.size}.` }
  const job = { step: 'triage' as const, name: '', candidates: staff.inRole(leadRole), code: facts.start }
  const byHand = waiting('No lead can class it. Advance it with a class: trivial, standard or complex.')
  return attempt(history, history.runsOf('triage').at(-1), job, byHand)
}

function study(evidence: Evidence, step: 'research' | 'design', role: string, byHand: string): GateResult {
  const { history, staff, facts, triage } = evidence
  const found = evidence[step]
  if (found) {
    const files = 'files' in found ? ` It will change ${namePaths(found.files as string[])}.` : ''
    return {
      by: found.entry,
      subject: found.entry.id,
      what: `The ${step} is in${found.report && `, as report ${short(found.report)}`}.${files}`,
    }
  }
  if (triage?.size === 'trivial') return 'skipped'
  if (isWaived(evidence, step)) return 'waived'
  if (step === 'design' && isDesignFixed(history))
    return blocked('Its design was rejected after work had begun. A person must give another.')
  const runs = history.runsOf(step)
  const last = runs.at(-1)
  const isSentBack =
    last?.report && history.crew.verdicts.gate(last.report).rejects.length > 0 && runs.length < facts.rounds
  const job = { step, name: '', candidates: staff.specialists(role, topicsOf(evidence)), code: facts.start }
  return attempt(
    history,
    isSentBack && last.end ? undefined : last,
    job,
    blocked(`Nobody can do the ${step}. Add a persona with the role ${role}, ${byHand}, or waive it.`),
  )
}

/**
 * The personas that may implement a task. The one that wrote the last change also fixes it, unless a retry
 * names another.
 */
export function implementersOf(evidence: Evidence) {
  const { history, staff, facts } = evidence
  const reassigned = history.all('retry').findLast(({ facts }) => facts.items.length > 0)
  const last = history
    .runsOf('implement')
    .findLast(({ change, summons }) => change && isAfter(summons, reassigned?.entry))
  const same = last ? staff.named(history.crew.roster.address(last.persona, last.host)) : []
  const name = reassigned?.facts.items[0] ?? facts.persona
  return (same.length > 0 ? same : name ? staff.named(name) : staff.implementers(topicsOf(evidence))).filter(
    canImplement,
  )
}

/** The failed checks and the REJECTs of the current version. */
export function objectionsTo({ checks, reviews, versions, final }: Evidence) {
  const current = [versions.at(-1)?.snapshot.tree, final?.snapshot.tree]
  return {
    failed: checks.filter(({ state }) => state === 'failed'),
    rejects: reviews.rejects.filter(({ facts }) => current.includes(facts.subject)),
  }
}

function implement(evidence: Evidence): GateResult {
  const { history, facts, versions, final, checks, reviews, shipped } = evidence
  const version = versions.at(-1)
  const met = version && {
    by: version.entry,
    subject: version.snapshot.tree,
    what: `It changes ${namePaths(version.facts.items)}.`,
  }
  if (met && shipped) return met
  const run = history.runsOf('implement').findLast(({ summons }) => isAfter(summons, version?.entry))
  const isUsable = run?.phase === 'done' && !startedAsLead(run) && (run.change || version)
  if (isUsable && !history.isUnusable(run))
    return working('Its change is being fetched.', { do: 'collect', name: '', run })

  const { failed, rejects } = objectionsTo(evidence)
  const isBeingJudged = reviews.awaited.length > 0 || checks.some(({ state }) => state === 'running')
  const isSentBack =
    (failed.length + rejects.length > 0 && !isBeingJudged) ||
    (version &&
      history
        .all('retry')
        .some(({ entry, facts }) => facts.subject === version.snapshot.tree && isAfter(entry, version.entry)))
  if (met && !isSentBack && (!run || run.end)) return met
  const hasExtraRound = history
    .all('retry')
    .some(({ entry }) => isPerson(entry) && isAfter(entry, version?.entry))
  if (!run && versions.length >= facts.rounds && !hasExtraRound)
    return blocked(
      `It has used its ${facts.rounds} rounds. A person can allow another by advancing it, or waive what stands against it. A check is run again once its verdict is withdrawn.`,
    )
  const job = {
    step: 'implement' as const,
    name: '',
    candidates: implementersOf(evidence),
    code: final?.snapshot ?? facts.start,
  }
  return attempt(
    history,
    run,
    job,
    blocked('Nobody can implement it. Add a persona with the role engineer, or advance it with a ref.'),
  )
}

function checks({ checks, history, staff, final }: Evidence): GateResult {
  const open = checks.flatMap(({ name, persona, state, run }) => {
    if (state === 'failed') return blocked(`The check ${name} failed.`)
    if (state !== 'missing' && state !== 'running') return []
    const nobody = blocked(
      `No host offers the check ${name}. Add a tester named ${persona} that runs it, or waive it.`,
    )
    return attempt(
      history,
      run,
      { step: 'check', name, candidates: staff.checkers(persona), code: final?.snapshot },
      nobody,
    )
  })
  const busy = open.filter(({ state }) => state === 'working')
  if (busy.length > 0)
    return working([...new Set(busy.map(({ why }) => why))].join(' '), ...busy.flatMap(({ needs }) => needs))
  if (open.length > 0) return blocked(open.map(({ why }) => why).join(' '))
  if (checks.some(({ state }) => state === 'waived')) return 'waived'
  return checks.some(({ state }) => state === 'passed') ? 'met' : 'skipped'
}

function review(evidence: Evidence): GateResult {
  const { history, staff, reviews, versions, authors, shipped } = evidence
  const version = versions.at(-1)
  if (!version) return blocked('There is nothing to review.')
  const { tree } = version.snapshot
  const voices = voicesNeeded(evidence)
  const { rejects, passes, awaited } = reviews
  if (rejects.length === 0 && isWaived(evidence, 'review', tree)) return 'waived'
  const isEnough = voices === 1 ? passes.length > 0 : reviews.voices.length >= voices
  const wanted =
    objectionsTo(evidence).rejects.length > 0
      ? []
      : reviewersWanted(history, staff, reviews, { tree, authors, voices })
  if (wanted.length > 0 && !shipped)
    return working(
      'Reviewers are being summoned.',
      ...wanted.map((candidates) => ({
        do: 'summon' as const,
        step: 'review' as const,
        name: '',
        candidates,
        code: version.snapshot,
      })),
    )
  if (awaited.length > 0 && !shipped) return onIt(history, ...awaited)

  const names = (verdicts: typeof passes) =>
    [...new Set(verdicts.map(({ entry }) => history.crew.roster.authorOf(entry)))].join(', ')
  if (rejects.length > 0)
    return waiting(
      `The REJECT of ${names(rejects)} stands until they pass a later tree or withdraw it, or a person waives it.`,
    )
  if (isEnough)
    return {
      by: passes.findLast(({ entry }) => isPerson(entry))?.entry ?? version.entry,
      subject: tree,
      what: `It was passed by ${names(passes)}.`,
    }
  const lack =
    voices === 1
      ? 'It needs a PASS.'
      : `It needs PASSes from two model families or people, and has ${reviews.voices.join(', ') || 'none'}.`
  return waiting(
    `${lack} Give a verdict yourself, add a reviewer${voices === 1 ? '' : ' of another family'}, or waive it.`,
  )
}

/**
 * A gate that needs a person to accept certain files. For `scope`, an accepted file stays accepted in later
 * versions. For `guard`, it is accepted in that version only.
 */
function flagged(
  { history, versions }: Evidence,
  name: 'scope' | 'guard',
  paths: string[],
  what: string,
): GateResult {
  const version = versions.at(-1)
  const subject = version?.snapshot.tree ?? ''
  const answers = [...history.all('approve', name), ...history.all('waive', name)]
  const accepted = new Set(
    answers.flatMap(({ facts }) => (name === 'scope' || facts.subject === subject ? facts.items : [])),
  )
  const items = paths.filter((path) => !accepted.has(path))
  if (!version || items.length === 0) return 'met'
  return waiting(`It changes ${what}: ${namePaths(items)}.`, { entry: version.entry, name, subject, items })
}

export const gates = {
  triage,
  research: (evidence) => study(evidence, 'research', 'researcher', 'advance it with a report'),
  design: (evidence) => study(evidence, 'design', 'architect', 'advance it with the files to change'),
  implement,
  checks,
  review,
  scope: (evidence) => flagged(evidence, 'scope', evidence.strays, 'files that its design does not list'),
  guard: (evidence) =>
    flagged(evidence, 'guard', evidence.guarded, 'files that define the checks or the rules'),
} satisfies Record<string, (evidence: Evidence) => GateResult>

export type GateName = keyof typeof gates
