import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { isJudge } from '../../crew/kernel/names.ts'
import { paragraphs, section } from '../../crew/kernel/quoting.ts'
import type { Core } from '../kernel/core.ts'
import type { WithDefinitions } from '../kernel/definitions.ts'
import { text } from '../kernel/inputs.ts'
import { call } from '../kernel/operation.ts'
import type { WithScheduler } from './scheduler.ts'
import { writeOwnReport } from './transcript.ts'

/** Ends the calling agent's assignment with its report. An agent has no other way to complete one. */
export const finish = call({
  who: 'persona',
  internal: true,
  input: z.strictObject({
    summary: text,
    read: text,
    planned: text,
    verified: text,
    failed: z.boolean().default(false),
  }),
  async run(
    core: Core & WithDefinitions & WithScheduler,
    { summary, read, planned, verified, failed },
    { actor },
  ) {
    const { crew, scheduler, definitions } = core
    const assignment = crew.assignments.get(actor.assignment)
    const agent = scheduler.runOf(actor.assignment)?.agent
    if (!assignment || !agent)
      throw new CrewError('not-an-agent', 'Only an agent that has been summoned can finish.')
    const isComplete = !failed && !assignment.releaseAsked
    const { work = '', step } = assignment.part ?? {}
    const hasDesigned = () =>
      kinds.step
        .among(crew.workflows.records(work))
        .some(({ entry }) => entry.record.assignment === assignment.id)
    if (isComplete && step === 'design' && !hasDesigned())
      throw new CrewError(
        'no-design',
        'Name the files with the design tool first, or finish with failed set to true.',
      )
    const mustJudge = isJudge(definitions.get(actor.name)?.role ?? '') || step === 'consent'
    if (isComplete && mustJudge && !assignment.hasJudged)
      throw new CrewError('no-verdict', 'Give your verdict first, or finish with failed set to true.')

    const report = paragraphs(
      summary.trim(),
      section('## Read', read),
      section('## Planned', planned),
      section('## Verified', verified),
    )
    await agent.finish(failed ? 'failed' : 'done', () =>
      writeOwnReport(core, assignment, `${report.trimEnd()}\n`),
    )
    return { id: assignment.id }
  },
})
