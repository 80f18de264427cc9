import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { until } from '../../base/waiting.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { operator, unknownName } from '../../crew/kernel/names.ts'
import { quote, short } from '../../crew/kernel/quoting.ts'
import { candidatesFor } from '../../crew/personas/choose-host.ts'
import { hasLeadRole, leadRole } from '../../crew/personas/leads.ts'
import { type Plan, planFrom } from '../../crew/workflow/plan.ts'
import { mistakeIn, planShape, wavesOf } from '../../crew/workflow/plan-file.ts'
import { Staff } from '../../crew/workflow/staffing.ts'
import { doersOf } from '../../crew/workflow/unit.ts'
import type { WithBranches } from '../assignments/branch-delivery.ts'
import { codeToSend } from '../assignments/snapshots.ts'
import type { SummonDeps } from '../assignments/summon.ts'
import { summonAs, summonInput } from '../assignments/summon.ts'
import type { Core } from '../kernel/core.ts'
import type { WithGuests } from '../kernel/guests.ts'
import {
  anyText,
  durationMs,
  id,
  key,
  listing,
  name,
  oneLine,
  parseInput,
  personaAddress,
  place,
  text,
} from '../kernel/inputs.ts'
import { type Caller, call } from '../kernel/operation.ts'
import type { WithRuns } from '../kernel/runs.ts'
import { write } from '../kernel/write.ts'
import { checkoutAt, listingAt, type Place, projectAt } from '../projects/resolve.ts'
import { budgetOf, changeWorkflow, findPlan, requireRight, startWorkflow, takeStep } from './change.ts'
import { describePlan } from './describe.ts'
import { writeReport } from './needs.ts'

const written = {
  ...place,
  /** The plan, as YAML or JSON. */
  content: z.string(),
  /** The file name to use in error messages. */
  file: oneLine(1024).default('plan'),
}

async function read(core: Core, input: Place & { content: string; file: string }, caller: Caller) {
  const { crew } = core
  // Loaded only now, so that a station starts without a YAML parser.
  const { YamlFile } = await import('../../crew/workflow/yaml-file.ts')
  const file = new YamlFile(input.file, input.content, planShape)
  const { title, goal, units } = file.value
  const mistake = mistakeIn(units)
  if (mistake) throw file.error(mistake.path, mistake.cause)

  const staff = new Staff(crew, crew.self, (await projectAt(core, input, caller))?.id)
  const warnings = units.flatMap((unit, index) => {
    const wanted = unit.persona ?? unit.owner ?? unit.role ?? 'an engineer'
    const lack =
      doersOf(staff, unit).length === 0
        ? `No persona fits ${unit.name}, which asks for ${wanted}${unit.files.length > 0 ? ' and is not for a lead' : ''}.`
        : unit.check &&
          staff.named(unit.check).length === 0 &&
          `There is no persona ${unit.check} to check ${unit.name}.`
    return lack ? file.error(['units', index], lack).message : []
  })
  const waves = wavesOf(units).map((wave) =>
    wave.map((unit) => ({
      ...unit,
      candidates: doersOf(staff, unit).map(({ name, station }) => crew.roster.address(name, station)),
    })),
  )
  return { plan: file.value, outline: { title, goal, waves, warnings } }
}

/** Checks a plan without running it. Returns its waves, and a warning for each unit that lacks a persona. */
export const planCheck = call({
  who: 'anyone',
  input: z.strictObject(written),
  run: async (core, input, caller) => (await read(core, input, caller)).outline,
})

/** Starts a plan from the working tree as it is. Nothing is summoned until a person has approved. */
export const planRun = call({
  who: 'lead',
  input: z.strictObject({ ...written, approve: z.boolean().default(false), key }),
  async run(core: Core & WithBranches & WithGuests & WithRuns, input, caller) {
    const { actor } = caller
    const budget = budgetOf(core, actor)
    if (input.approve && actor.name !== operator)
      throw new CrewError('forbidden', 'Only a person can approve a plan.')
    const { plan, outline } = await read(core, input, caller)
    if (outline.warnings.length > 0)
      throw new CrewError('nobody', `${outline.warnings.join('\n')}\nSee \`crewmesh list\`.`)
    const checkout = await checkoutAt(core, input, caller)
    if (!checkout && plan.units.some(({ files }) => files.length > 0))
      throw new CrewError(
        'no-repository',
        'A plan that changes files needs a git repository. Run it inside one, or give --project its path.',
      )
    const code = await codeToSend(core, checkout, {}, caller)
    const body = parseInput(anyText, JSON.stringify(plan))
    const facts = { ...budget, project: code?.project, start: code?.snapshot }
    const made = await findPlan(
      core,
      await startWorkflow(core, checkout, () =>
        write(core.log, actor, kinds.plan, facts, { text: body, key: input.key }),
      ),
    )
    if (input.approve && made.state === 'awaiting-approval')
      await takeStep(core, made.history, 'approve', actor)
    return {
      ...describePlan(core, await findPlan(core, made.history.entry.id)),
      heldBack: code?.heldBack ?? [],
    }
  },
})

/** Summons a lead to write a plan, which then waits for approval. */
export const planDraft = call({
  who: 'operator',
  input: z.strictObject({ ...place, text, persona: personaAddress.optional() }),
  run(core: SummonDeps, { text, persona, ...where }, caller) {
    const task = `Draft a plan for this, and hand it in with the plan tool (action run). Once it has run, add your synthesis and finish.\n${quote(text)}`
    return summonAs(
      core,
      parseInput(summonInput, { ...where, task, ...(persona ? { persona } : { role: leadRole }) }),
      caller,
    )
  },
})

export const planList = call({
  who: 'anyone',
  input: z.strictObject(listing),
  async run(core, input, caller) {
    const entries = await core.crew.workflows.list('plans', await listingAt(core, input, caller))
    return kinds.plan.among(entries).map((filed) => describePlan(core, planFrom(core.crew, filed)))
  },
})

export const planShow = call({
  who: 'anyone',
  input: z.strictObject({
    id,
    /** Waits until the plan is no longer running. */
    wait: z.boolean().default(false),
    timeoutMs: durationMs.optional(),
  }),
  async run(core, { id, wait, timeoutMs }, { signal }) {
    const { history, facts } = await findPlan(core, id)
    const current = () => planFrom(core.crew, { entry: history.entry, facts })
    if (wait)
      await until(() => current().state !== 'running', [[core.crew, 'records']], { signal, timeoutMs })
    return describePlan(core, current())
  },
})

async function changePlan(core: Core, id: string, change: (plan: Plan) => Promise<unknown>) {
  const changeIfOpen = (plan: Plan) => {
    if (plan.state === 'cancelled')
      throw new CrewError('already-settled', `Plan ${short(plan.history.entry.id)} is cancelled.`)
    return change(plan)
  }
  return describePlan(core, await changeWorkflow(core, () => findPlan(core, id), changeIfOpen))
}

export const planApprove = call({
  who: 'operator',
  input: z.strictObject({ id }),
  run: (core, input, { actor }) =>
    changePlan(
      core,
      input.id,
      async ({ history, state }) =>
        state === 'awaiting-approval' && takeStep(core, history, 'approve', actor),
    ),
})

/** Retries a failed unit from the integration branch. Its briefing includes the failure and `text`. */
export const planRetry = call({
  who: 'anyone',
  input: z.strictObject({ id, unit: name, text: text.optional(), persona: personaAddress.optional() }),
  run: (core, { id, unit: name, text, persona }, { actor }) =>
    changePlan(core, id, async ({ history, units, facts }) => {
      const found = units.find(({ unit }) => unit.name === name)
      if (!found)
        throw unknownName(
          'unit',
          name,
          units.map(({ unit }) => unit.name),
        )
      if (found.state !== 'failed')
        throw new CrewError(
          'not-failed',
          `${name} is ${found.state}. Only a unit that has failed can be retried.`,
        )
      const named = persona ? candidatesFor(core.crew, { persona, project: facts.project?.id }) : []
      if (found.unit.files.length > 0 && named.some(hasLeadRole))
        throw new CrewError('cannot-implement', `${persona} is a lead, and cannot implement.`)
      await takeStep(core, history, 'retry', actor, { name, text, items: persona ? [persona] : [] })
    }),
})

export const planCancel = call({
  who: 'anyone',
  input: z.strictObject({ id }),
  run: (core, input, { actor }) =>
    changePlan(core, input.id, ({ history, state }) => {
      if (state === 'done') throw new CrewError('already-settled', 'That plan is done.')
      return takeStep(core, history, 'cancel', actor)
    }),
})

export const planSynthesis = call({
  who: 'anyone',
  input: z.strictObject({ id, text }),
  run: (core: Core, input, { actor }) =>
    changePlan(core, input.id, async ({ history, report }) => {
      requireRight(core, history, 'synthesis', actor)
      if (!report) throw new CrewError('not-ended', 'That plan has not closed yet.')
      const subject = await writeReport(
        core,
        actor,
        `synthesis of plan ${short(history.entry.id)}`,
        input.text,
      )
      await takeStep(core, history, 'synthesis', actor, { subject })
    }),
})
