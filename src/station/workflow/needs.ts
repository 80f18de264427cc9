import { limits } from '../../base/limits.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { encodeBriefing } from '../../crew/assignments/briefing.ts'
import { type Actor, kinds, theStation } from '../../crew/kernel/kinds.ts'
import { maskCredentials } from '../../crew/kernel/masking.ts'
import { short } from '../../crew/kernel/quoting.ts'
import type { Need, Summoning } from '../../crew/workflow/gate-state.ts'
import type { Plan } from '../../crew/workflow/plan.ts'
import type { Task } from '../../crew/workflow/task.ts'
import { packFor, withHost } from '../assignments/pack-code.ts'
import { resultOf } from '../assignments/snapshots.ts'
import { ReportWriter } from '../reports/writer.ts'
import type { Parts } from '../server/open-core.ts'
import { planBriefing, taskBriefing } from './briefings.ts'
import { describePlan } from './describe.ts'
import { planAccount } from './for-model.ts'
import { collectUnit, mergeUnit } from './plan-merge.ts'
import { type Leading, writeStep } from './steps.ts'
import { collectVersion } from './task-versions.ts'

export type Work = Task | Plan

export const isPlan = (work: Work): work is Plan => 'units' in work

export const pieceOf = ({ facts, story: { entry } }: Work) =>
  facts.piece ?? { id: entry.id, origin: entry.station, keeper: entry.station, depth: 1 }

/** Does one thing that a task or a plan needs. Each ends in a record that takes the need away. */
export async function meet(parts: Leading, work: Work, need: Need): Promise<unknown> {
  if (need.do === 'summon') return summon(parts, work, need)
  if (!isPlan(work)) return need.do === 'collect' && collectVersion(parts, work, need.run)
  if (need.do === 'report') return closePlan(parts, work)
  return (need.do === 'collect' ? collectUnit : mergeUnit)(parts, work, need.name, need.run)
}

async function summon(parts: Leading, work: Work, need: Summoning): Promise<void> {
  const { story, facts } = work
  const { step, name, candidates } = need
  const part = { work: story.entry.id, step, name }
  await withHost(parts, candidates, async (host) => {
    const [briefing, snapshot] = await Promise.all([
      isPlan(work) ? planBriefing(parts, work, need) : taskBriefing(parts, work, need),
      snapshotFor(parts, need),
      isPlan(work) && step === 'unit' && claimFiles(parts, work, part),
    ])
    const sent = facts.project && snapshot && { project: facts.project, snapshot }
    const code = sent && { ...sent, pack: await packFor(parts, host.station, sent) }
    // Whoever mends its own work takes up its own session.
    const earlier: Assignment | undefined =
      step === 'implement'
        ? story
            .runsOf(step)
            .findLast((run) => run.persona === host.name && run.host === host.station && run.change)
        : undefined
    const { body, structured } = encodeBriefing(briefing, (text) => text)
    const summons = {
      host: host.station,
      persona: host.name,
      agent: host.runtime === 'agent',
      code,
      part,
      structured,
      piece: pieceOf(work),
      chain: facts.chain,
      expires: Date.now() + limits.summonsMs,
      continues: earlier?.id ?? '',
      first: earlier?.first || earlier?.id || '',
      inPlace: false,
    }
    await parts.log.append(kinds.summons.draft(summons, body, theStation))
  })
}

/** A unit is compared with the integration branch as it was given. */
async function snapshotFor(parts: Leading, { step, code }: Summoning) {
  if (code && 'summons' in code) return code.code && (await resultOf(parts, code)).snapshot
  return code && (step === 'unit' || step === 'synthesis' ? { ...code, base: code.commit } : code)
}

async function claimFiles(
  { crew, log }: Parts,
  { facts: { project }, units }: Plan,
  part: { work: string; step: string; name: string },
): Promise<void> {
  const paths = units.find(({ unit }) => unit.name === part.name)?.unit.files ?? []
  const isHeld = crew.claims.resolved.held.some(
    ({ facts }) => facts.part?.work === part.work && facts.part.name === part.name,
  )
  if (project && paths.length > 0 && !isHeld)
    await log.append(
      kinds.claim.draft({ project, paths, part, expires: Date.now() + limits.summonsMs }, '', theStation),
    )
}

export async function keepReport(parts: Parts, actor: Actor, topic: string, text: string): Promise<string> {
  const report = await ReportWriter.open(parts, actor, topic)
  report.write(Buffer.from(`${maskCredentials(text)}\n`))
  await report.close({ cutShort: false })
  return report.id
}

async function closePlan(parts: Parts, plan: Plan): Promise<unknown> {
  const { id } = plan.story.entry
  const outcome = plan.units.every(({ state }) => state === 'done') ? 'done' : 'partial'
  const account = planAccount({
    ...describePlan(parts, plan),
    state: plan.state === 'cancelled' ? plan.state : outcome,
  })
  return writeStep(parts, id, 'report', {
    subject: await keepReport(parts, theStation, `plan ${short(id)}`, account),
  })
}
