import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { timeOf } from '../../crew/kernel/kinds.ts'
import { short } from '../../crew/kernel/quoting.ts'
import { describeRecipients } from '../../crew/mail/recipients.ts'
import type { Report } from '../../crew/reports/view.ts'
import { addressAndCharge } from '../kernel/budgets.ts'
import type { Core } from '../kernel/core.ts'
import type { WithGuests } from '../kernel/guests.ts'
import { id, limit, oneLine, text } from '../kernel/inputs.ts'
import type { OpenReport } from '../kernel/operation.ts'
import { type Caller, call, stream } from '../kernel/operation.ts'
import type { WithRuns } from '../kernel/runs.ts'
import { reportExcerpt } from './excerpts.ts'
import { findReport } from './find.ts'
import { readReport } from './reader.ts'
import { ReportWriter, requireReportSize } from './writer.ts'

function writerOf({ reports }: Caller, report: string): OpenReport {
  const writer = reports.get(report)
  if (!writer) throw new CrewError('unknown-id', 'This connection is not writing that report.')
  return writer
}

/**
 * Starts a report, which others can read at once. If the connection ends before `reportClose`, it is cut
 * short.
 */
export const reportOpen = call({
  who: 'anyone',
  input: z.strictObject({
    to: z.string(),
    topic: oneLine(limits.topicLength).default('report'),
    /** The report's size if it is known, so that one too large is refused before any of it is sent. */
    bytes: z.int().min(0).default(0),
  }),
  async run(core: Core & WithGuests & WithRuns, { to, topic, bytes }, { actor, reports, signal }) {
    requireReportSize(bytes)
    const writer = await ReportWriter.open(core, actor, topic, addressAndCharge(core, actor, to))
    if (signal.aborted) await writer.close({ cutShort: true })
    else reports.set(writer.id, writer)
    return { id: writer.id }
  },
})

export const reportWrite = call({
  who: 'anyone',
  input: z.strictObject({
    id,
    content: z.custom<Uint8Array>((value) => value instanceof Uint8Array, 'must be bytes'),
  }),
  run: (_core, input, caller) => writerOf(caller, input.id).write(input.content),
})

export const reportClose = call({
  who: 'anyone',
  input: z.strictObject({ id, cutShort: z.boolean().default(false) }),
  async run(_core, { id, cutShort }, caller) {
    const writer = writerOf(caller, id)
    caller.reports.delete(id)
    await writer.close({ cutShort })
    return { id, bytes: writer.bytes }
  },
})

function describeReport({ crew, blobs }: Core, report: Report) {
  const { id, opened, closed } = report
  const finish = closed?.cutShort ? ('cut-short' as const) : ('complete' as const)
  return {
    id,
    from: crew.roster.authorOf(opened),
    topic: opened.text,
    /** Null while another station is still writing it. */
    bytes: closed?.blob.bytes ?? blobs.store.live(id)?.bytes ?? null,
    to: describeRecipients(crew, report) || null,
    state: closed ? finish : ('writing' as const),
    /** Whether this station holds a verified copy. */
    here: closed !== undefined && blobs.store.has(closed.blob.hash),
    time: timeOf(opened),
  }
}

export const reportList = call({
  who: 'anyone',
  input: z.strictObject({ limit }),
  run: async (core, input) =>
    (await core.crew.reports.list(input.limit)).map((report) => describeReport(core, report)),
})

export const reportShow = call({
  who: 'anyone',
  input: z.strictObject({ id }),
  run: async (core, input) => describeReport(core, await findReport(core, input.id)),
})

export const reportRead = stream({
  who: 'anyone',
  input: z.strictObject({ id, follow: z.boolean().default(false) }),
  async *pages(core, { id, follow }, { signal }) {
    yield* readReport(core, await findReport(core, id), { follow, signal })
  },
})

/** Sends a report, or reads part of one. */
export const textReport = call({
  who: 'persona',
  internal: true,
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
  async run(core: Core & WithGuests & WithRuns, { to = '', topic, text = '', id, offset }, { actor }) {
    if (id) return reportExcerpt(core, (await findReport(core, id)).id, offset)
    const report = await ReportWriter.open(core, actor, topic, addressAndCharge(core, actor, to))
    report.write(Buffer.from(text))
    await report.close({ cutShort: false })
    return `Sent report ${short(report.id)}.`
  },
})
