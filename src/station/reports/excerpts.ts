import { buffer } from 'node:stream/consumers'
import { setTimeout as delay } from 'node:timers/promises'
import { limits } from '../../base/limits.ts'
import { until } from '../../base/waiting.ts'
import { paragraphs, quote, short } from '../../crew/kernel/quoting.ts'
import { readFrom } from '../../mesh/blob-store.ts'
import type { Core } from '../kernel/core.ts'

/** A quoted part of a report, short enough for a model. It starts at an offset, or is the report's end. */
export async function reportExcerpt(core: Core, id: string, from: number | 'end'): Promise<string> {
  if (core.crew.redactions.has(id)) return `Report ${short(id)} has been redacted.`
  const part = await reportPart(core, id, from, limits.excerptBytes)
  if (!part) return `Report ${short(id)} has not all arrived. Read it later with the report tool.`
  const { text, start, end, bytes } = part
  const rest = `That is bytes ${start} to ${end} of ${bytes}. The report tool reads ${short(id)} from any offset.`
  return paragraphs(quote(text.trimEnd()), end - start < bytes && rest)
}

/**
 * Reads up to `maxBytes` of a report. Undefined if the report is not closed and fetched within a short wait.
 */
export async function reportPart(core: Core, id: string, from: number | 'end', maxBytes: number) {
  const found = await Promise.race([
    fetchReport(core, id).catch(() => undefined),
    delay(limits.excerptWaitMs, undefined, { ref: false }),
  ])
  if (!found) return undefined
  const { file, bytes } = found
  const start = from === 'end' ? Math.max(0, bytes - maxBytes) : Math.min(from, bytes)
  const end = Math.min(bytes, start + maxBytes)
  return { text: start < end ? (await buffer(readFrom(file, start, end))).toString() : '', start, end, bytes }
}

async function fetchReport({ crew, blobs }: Core, id: string) {
  await until(() => crew.reports.get(id)?.closed, [[crew, 'records']], { timeoutMs: limits.excerptWaitMs })
  const { opened, closed } = crew.reports.get(id) ?? {}
  return (
    opened && closed && { file: await blobs.fetch(closed.blob, opened.station), bytes: closed.blob.bytes }
  )
}
