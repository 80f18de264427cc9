import { limits } from '../../base/limits.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { encodeBriefing } from '../../crew/assignments/briefing.ts'
import { type Actor, kinds, theStation } from '../../crew/kernel/kinds.ts'
import { maskCredentials } from '../../crew/kernel/masking.ts'
import { operator } from '../../crew/kernel/names.ts'
import { short } from '../../crew/kernel/quoting.ts'
import type { Need, Summoning } from '../../crew/workflow/gate-state.ts'
import type { Plan } from '../../crew/workflow/plan.ts'
import type { Workflow } from '../../crew/workflow/workflow.ts'
import { budgetGroupOf, isPlan } from '../../crew/workflow/workflow.ts'
import type { WithBranches } from '../assignments/branch-delivery.ts'
import type { WithHostChooser } from '../assignments/host-chooser.ts'
import { packFor } from '../assignments/pack-code.ts'
import { codeLeftBy } from '../assignments/snapshots.ts'
import type { Core } from '../kernel/core.ts'
import { write } from '../kernel/write.ts'
import { ReportWriter } from '../reports/writer.ts'
import { planBriefing, taskBriefing } from './briefings.ts'
import { describePlan } from './describe.ts'
import { planAccount } from './for-model.ts'
import { collectUnit, mergeUnit } from './plan-merge.ts'
import { writeStep } from './steps.ts'
import { collectVersion } from './task-versions.ts'

/** Meets one need of a workflow. Each case writes a record that removes the need. */
export async function meet(
  core: Core & WithBranches & WithHostChooser,
  workflow: Workflow,
  need: Need,
): Promise<unknown> {
  if (need.do === 'summon') return summon(core, workflow, need)
  if (!isPlan(workflow)) return need.do === 'collect' && collectVersion(core, workflow, need.run)
  if (need.do === 'report') return closePlan(core, workflow)
  return (need.do === 'collect' ? collectUnit : mergeUnit)(core, workflow, need.name, need.run)
}

async function summon(
  core: Core & WithBranches & WithHostChooser,
  workflow: Workflow,
  need: Summoning,
): Promise<void> {
  const { history, facts } = workflow
  const { step, name, candidates } = need
  const part = { work: history.entry.id, step, name }
  await core.hostChooser.withHost(candidates, async (host) => {
    const [briefing, snapshot] = await Promise.all([
      isPlan(workflow) ? planBriefing(core, workflow, need) : taskBriefing(core, workflow, need),
      snapshotFor(core, need),
      isPlan(workflow) && step === 'unit' && claimFiles(core, workflow, part),
    ])
    const sent = facts.project && snapshot && { project: facts.project, snapshot }
    const code = sent && { ...sent, pack: await packFor(core, host.station, sent) }
    // An implementer that is fixing its own change continues its earlier session.
    const earlier: Assignment | undefined =
      step === 'implement'
        ? history
            .runsOf(step)
            .findLast((run) => run.persona === host.name && run.host === host.station && run.change)
        : undefined
    const { body, structured } = encodeBriefing(briefing)
    const summons = {
      host: host.station,
      persona: host.name,
      agent: host.runtime === 'agent',
      code,
      part,
      structured,
      piece: budgetGroupOf(workflow),
      chain: facts.chain,
      expires: Date.now() + limits.summonsMs,
      continues: earlier?.id ?? '',
      first: earlier?.first || earlier?.id || '',
      inPlace: false,
    }
    await write(core.log, theStation, kinds.summons, summons, { text: body })
  })
}

/**
 * The code to send with a summons. For a unit or a synthesis the base is the commit that is sent, so that its
 * changes are measured from the integration branch as it is now.
 */
async function snapshotFor(core: Core & WithBranches, { step, code }: Summoning) {
  if (code && 'summons' in code) return code.code && (await codeLeftBy(core, code)).snapshot
  return code && (step === 'unit' || step === 'synthesis' ? { ...code, base: code.commit } : code)
}

async function claimFiles(
  { crew, log }: Core,
  { facts: { project }, units }: Plan,
  part: { work: string; step: string; name: string },
): Promise<void> {
  const paths = units.find(({ unit }) => unit.name === part.name)?.unit.files ?? []
  const isHeld = crew.claims.resolved.held.some(
    ({ facts }) => facts.part?.work === part.work && facts.part.name === part.name,
  )
  if (project && paths.length > 0 && !isHeld)
    await write(log, theStation, kinds.claim, {
      project,
      paths,
      part,
      expires: Date.now() + limits.summonsMs,
    })
}

export async function writeReport(core: Core, actor: Actor, topic: string, text: string): Promise<string> {
  const report = await ReportWriter.open(core, actor, topic)
  // The writer leaves a command's report as it is, but a synthesis is prose, whoever gives it.
  report.write(Buffer.from(`${actor.name === operator ? text : maskCredentials(text)}\n`))
  await report.close({ cutShort: false })
  return report.id
}

async function closePlan(core: Core, plan: Plan): Promise<unknown> {
  const { id } = plan.history.entry
  const outcome = plan.units.every(({ state }) => state === 'done') ? 'done' : 'partial'
  const account = planAccount({
    ...describePlan(core, plan),
    state: plan.state === 'cancelled' ? plan.state : outcome,
  })
  return writeStep(core, id, 'report', {
    subject: await writeReport(core, theStation, `plan ${short(id)}`, account),
  })
}
