import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { timeOf } from '../../crew/history/events.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { describeRecipients } from '../../crew/mail/recipients.ts'
import type { Report } from '../../crew/reports/view.ts'
import { assignmentNamed } from '../assignments/snapshots.ts'
import { addressAndCharge } from '../kernel/budgets.ts'
import { id, limit, oneLine } from '../kernel/inputs.ts'
import { type Caller, call, stream } from '../kernel/operation.ts'
import { fitToShare } from '../kernel/write.ts'
import type { Station } from '../server/start-services.ts'
import { readReport } from './reader.ts'
import { ReportWriter, requireReportSize } from './writer.ts'

function writerOf({ reports }: Caller, report: string): ReportWriter {
  const writer = reports.get(report)
  if (!writer) throw new CrewError('unknown-id', 'This connection is not writing that report.')
  return writer
}

/** Starts a report, which others can read at once. If the connection ends before `reportClose`, it is cut short. */
export const reportOpen = call({
  who: 'anyone',
  input: z.strictObject({
    to: z.string(),
    topic: oneLine(limits.topicLength).default('report'),
    /** Its size, where that is known, so that one too large is refused before any of it is sent. */
    bytes: z.int().min(0).default(0),
  }),
  async run(core, { to, topic, bytes }, { actor, reports, signal }) {
    requireReportSize(bytes)
    const writer = await ReportWriter.open(
      core,
      actor,
      fitToShare(actor, topic),
      addressAndCharge(core, actor, to),
    )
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

function describeReport({ crew, blobs }: Station, report: Report) {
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

/** An assignment's id stands for its report. */
export async function findReport(core: Station, prefix: string): Promise<Report> {
  const assignment = await assignmentNamed(core, prefix)
  const reportId = assignment
    ? assignment.report
    : (await core.crew.find('report', kinds.reportOpened, prefix)).entry.id
  const report = reportId && core.crew.reports.get(reportId)
  if (report) return report
  throw new CrewError('unknown-id', `Assignment ${prefix} has no report yet.`)
}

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
