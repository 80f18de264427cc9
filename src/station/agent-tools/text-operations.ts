import { z } from 'zod'
import { limits } from '../../base/limits.ts'
import { rosterLines } from '../../crew/assignments/briefing-prompt.ts'
import { paragraphs, short } from '../../crew/kernel/quoting.ts'
import { findAssignment } from '../assignments/describe.ts'
import { tellMail, tellResult } from '../assignments/for-model.ts'
import { wait } from '../assignments/operations.ts'
import { addressAndCharge } from '../kernel/budgets.ts'
import { id, oneLine, text } from '../kernel/inputs.ts'
import { call } from '../kernel/operation.ts'
import { fitToShare } from '../kernel/write.ts'
import { projectAt } from '../projects/resolve.ts'
import { reportExcerpt } from '../reports/excerpts.ts'
import { findReport } from '../reports/operations.ts'
import { ReportWriter } from '../reports/writer.ts'

// Operations that answer a model in words, with everyone else's text quoted and long text cut to size.

export const tellRoster = call({
  who: 'persona',
  input: z.strictObject({}),
  async run(core, _input, caller) {
    const { crew, mesh } = core
    const project = await projectAt(core, {}, caller)
    const lines = rosterLines(crew, project?.id, (one) => mesh.isOnline(one))
    return [`You are ${crew.roster.address(caller.actor.name, crew.self)}.`, ...lines].join('\n')
  },
})

/** Mail that is in the caller's current prompt is not told again. */
export const tellInbox = call({
  who: 'persona',
  input: z.strictObject({}),
  async run(core, _input, { actor }) {
    const { mailboxes, scheduler, guests } = core
    const mail = mailboxes.batch(actor)
    const told = await Promise.all(mail.map((entry) => tellMail(core, entry)))
    const delivery = scheduler.runOf(actor.assignment)?.agent?.mailFeed
    if (delivery) delivery.noteGiven(mail)
    else mailboxes.markShown(actor, mail)
    guests.get(actor.name)?.noteRead(mail)
    return (
      paragraphs(...told, mailboxes.news(actor).length > 0 && 'There is more; call inbox again.') ||
      'No new mail.'
    )
  },
})

/** Waits a short while for an assignment. Its summoner is not woken again for a result that it has had this way. */
export const tellOutcome = call({
  who: 'persona',
  input: z.strictObject({ id }),
  async run(core, input, caller) {
    await wait.run(core, { ...input, timeoutMs: limits.toolWaitMs }, caller)
    const assignment = await findAssignment(core, input.id)
    if (assignment.end) {
      core.mailboxes.shownTo(caller.actor).add(assignment.id)
      core.scheduler.runOf(caller.actor.assignment)?.agent?.mailFeed.noteResultGiven(assignment.id)
    }
    return tellResult(core, assignment)
  },
})

/** Sends a report, or reads part of one. */
export const textReport = call({
  who: 'persona',
  input: z
    .strictObject({
      to: z.string().optional(),
      topic: oneLine(limits.topicLength).default('report'),
      text: text.optional(),
      id: id.optional(),
      offset: z.int().min(0).default(0),
    })
    .refine(
      ({ to, text, id }) => (id ? !to && !text : to && text),
      'Give to and text to send a report, or id to read one',
    ),
  async run(core, { to = '', topic, text = '', id, offset }, { actor }) {
    if (id) return reportExcerpt(core, (await findReport(core, id)).id, offset)
    const report = await ReportWriter.open(
      core,
      actor,
      fitToShare(actor, topic),
      addressAndCharge(core, actor, to),
    )
    report.write(Buffer.from(text))
    await report.close({ cutShort: false })
    return `Sent report ${short(report.id)}.`
  },
})
