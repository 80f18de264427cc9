import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { SubjectKind } from '../../base/generated/records.ts'
import type { Crew } from '../../crew/kernel/crew.ts'
import type { Verdict } from '../../crew/kernel/kinds.ts'
import { kinds, timeOf } from '../../crew/kernel/kinds.ts'
import { mayWithdraw, wordsOf } from '../../crew/verdicts/view.ts'
import { checkResult } from '../../crew/workflow/checks.ts'
import { checksOf } from '../../crew/workflow/rules.ts'
import { taskFrom } from '../../crew/workflow/task.ts'
import { forkOf } from '../../host/code/index.ts'
import type { Core } from '../kernel/core.ts'
import { anyText, id, key, listing, parseInput, place, text } from '../kernel/inputs.ts'
import { type Caller, call } from '../kernel/operation.ts'
import type { WithRuns } from '../kernel/runs.ts'
import { keyReused, write } from '../kernel/write.ts'
import { checkoutAt, listingAt, type Place } from '../projects/resolve.ts'
import { rulesAt } from '../workflow/project-rules.ts'
import type { Subject } from './subject.ts'
import { subject, subjectAt } from './subject.ts'

const subjectKinds = new Map<SubjectKind, 'report' | 'assignment'>([
  [SubjectKind.REPORT, 'report'],
  [SubjectKind.ASSIGNMENT, 'assignment'],
])

function describeVerdict(crew: Crew, verdict: Verdict) {
  const { entry, facts } = verdict
  return {
    id: entry.id,
    by: crew.roster.authorOf(entry),
    result: facts.pass ? ('PASS' as const) : ('REJECT' as const),
    subject: facts.subject,
    ...wordsOf(verdict),
    subjectKind: subjectKinds.get(facts.subjectKind) ?? ('tree' as const),
    project: facts.project?.name ?? null,
    time: timeOf(entry),
  }
}

export const verdict = call({
  who: 'anyone',
  input: z.strictObject({
    ...place,
    result: z.enum(['PASS', 'REJECT']),
    reason: text,
    /** Remarks that do not block the work. */
    observations: text.optional(),
    subject,
    key,
  }),
  async run(core: Core & WithRuns, input, caller) {
    const { isInProgress, ...about } = await subjectAt(core, input, caller)
    // A reviewer may have added a file to prove its point, so the verdict is on the tree that it was sent.
    const sent = core.crew.assignments.get(caller.actor.assignment)?.code?.snapshot.tree
    if (isInProgress && sent) about.subject = sent
    const reason = `${input.reason}${input.observations ? '\n\n' : ''}`
    const body = parseInput(anyText, reason + (input.observations ?? ''))
    const facts = {
      ...about,
      pass: input.result === 'PASS',
      observationsAt: input.observations ? reason.length : undefined,
    }
    if (facts.pass && (isInProgress || core.crew.verdicts.isOwnWork(caller.actor.name, about.subject))) {
      throw new CrewError(
        'own-work',
        'No persona passes its own work. Have another persona or a person review it.',
      )
    }
    const entry = await write(core.log, caller.actor, kinds.verdict, facts, { text: body, key: input.key })
    const written = kinds.verdict.of(entry) ?? facts
    if (written.pass !== facts.pass || written.subject !== facts.subject) throw keyReused(input.key)
    return describeVerdict(core.crew, { entry, facts: written })
  },
})

export const verdictList = call({
  who: 'anyone',
  input: z.strictObject(listing),
  async run(core, input, caller) {
    const verdicts = await core.crew.verdicts.list(await listingAt(core, input, caller))
    return verdicts.map((found) => describeVerdict(core.crew, found))
  },
})

export const verdictWithdraw = call({
  who: 'anyone',
  input: z.strictObject({ id }),
  async run({ crew, log }, input, { actor }) {
    const { entry, facts } = await crew.find('verdict', kinds.verdict, input.id)
    if (!mayWithdraw(crew.self, actor.name, entry)) {
      const who = `${crew.roster.authorOf(entry)}, or the operator of its station`
      throw new CrewError('forbidden', `Only its author can withdraw a verdict: ${who}.`)
    }
    await write(log, actor, kinds.withdrawal, { verdict: entry.id, subject: facts.subject })
    return { id: entry.id }
  },
})

/**
 * The state of each of the project's checks on a subject. By default the rules come from the last pushed
 * commit, so that a commit cannot loosen the rules that it is judged by.
 */
async function checksOn(
  core: Core,
  about: Subject,
  input: Place & { base?: string | undefined },
  caller: Caller,
) {
  const checkout = about.subjectKind === SubjectKind.TREE ? await checkoutAt(core, input, caller) : undefined
  if (!checkout || checkout.project.id !== about.project?.id) return []
  const pushed = async () =>
    (await forkOf(checkout, 'HEAD', '@{upstream}')) ?? (await forkOf(checkout, 'HEAD', 'origin/HEAD'))
  const base = input.base
    ? await forkOf(checkout, input.base, input.base)
    : ((await pushed()) ?? (await forkOf(checkout, 'HEAD', 'HEAD')))
  if (input.base && !base)
    throw new CrewError('unknown-ref', `${JSON.stringify(input.base)} is not a commit.`)
  return (base ? checksOf(await rulesAt(checkout, base)) : []).map((check) => {
    const { name, persona, optional, state } = checkResult(core.crew, check, about.subject)
    return { name, persona, state: optional && state === 'missing' ? ('skipped' as const) : state }
  })
}

/** Whether the subject has a PASS and no REJECT, and has passed the checks in the project's rules. */
export const verdictCheck = call({
  who: 'anyone',
  input: z.strictObject({
    ...place,
    subject,
    /** The commit whose rules apply. */
    base: z.string().min(1).optional(),
  }),
  async run(core: Core & WithRuns, input, caller) {
    const { crew } = core
    const about = await subjectAt(core, input, caller)
    const { isOpen, passes, rejects } = crew.verdicts.gate(about.subject)
    const checks = await checksOn(core, about, input, caller)
    const tasks = kinds.task
      .among(crew.workflows.withTree(about.subject))
      .map((filed) => taskFrom(crew, filed))
    const unready = tasks.find(({ state, closed }) => closed && state !== 'cancelled')
    return {
      /** A task that this tree is a version of, if one of its gates is closed. */
      task: unready ? { id: unready.history.entry.id, gate: unready.closed?.name ?? '' } : null,
      ok: isOpen && !unready && checks.every(({ state }) => state === 'passed' || state === 'skipped'),
      checks,
      subject: about.subject,
      passes: passes.map((found) => describeVerdict(crew, found)),
      rejects: rejects.map((found) => describeVerdict(crew, found)),
    }
  },
})
