import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { CrewError, codeOf, messageOf } from '../../base/errors.ts'
import type { Blob } from '../../base/generated/records.ts'
import { limits } from '../../base/limits.ts'
import { nextEvent } from '../../base/waiting.ts'
import type { Report } from '../../crew/reports/view.ts'
import { hashOf, readFrom } from '../../mesh/blob-store.ts'
import type { Core } from '../kernel/core.ts'

interface Reading {
  /** Wait for the rest, and for a station that has it, instead of ending with what there is. */
  follow: boolean
  signal: AbortSignal
}

/**
 * Streams a report's exact bytes: from its author's station while it is open, and from any station once it is
 * closed. What was streamed is then checked against the signed hash.
 */
export async function* readReport(
  core: Core,
  { id, opened }: Report,
  { follow, signal }: Reading,
): AsyncGenerator<Uint8Array> {
  const { crew, blobs, mesh } = core
  if (crew.redactions.has(id)) throw new CrewError('redacted', 'That report has been redacted.')
  const seen = createHash('sha256')
  let offset = 0

  const retryUntilMs = performance.now() + limits.dialMs
  let closed = crew.reports.get(id)?.closed
  while (!closed) {
    try {
      for await (const chunk of blobs.live(opened.station, id, { offset, soFar: !follow, signal })) {
        seen.update(chunk)
        offset += chunk.length
        yield chunk
      }
      if (!follow) return
    } catch (error) {
      // If the author's station is online but lacks the live file, it has just closed the report or is still
      // opening it, so the read is retried for a while.
      const isTransient = mesh.isOnline(opened.station) && performance.now() < retryUntilMs
      if (!follow && !isTransient && !crew.reports.get(id)?.closed)
        throw unavailable(core, opened.station, error)
    }
    if (!crew.reports.get(id)?.closed)
      await nextEvent([[crew, 'records']], { signal, timeoutMs: limits.liveRetryMs })
    closed = crew.reports.get(id)?.closed
  }

  const seenHash = seen.digest('hex')
  if (seenHash === closed.blob.hash) return
  const file = await fetchBlob(core, closed.blob, opened, { follow, signal })
  if ((await hashOf(file, offset)).digest('hex') !== seenHash) {
    throw new CrewError(
      'report-changed',
      'What was streamed differs from the report as it was signed. Read it again.',
    )
  }
  yield* readFrom(file, offset)
}

async function fetchBlob(
  core: Core,
  blob: Blob,
  { id, station: author }: Report['opened'],
  { follow, signal }: Reading,
): Promise<string> {
  await core.blobs.store.setAsideIfDamaged(blob.hash)
  signal.throwIfAborted()
  // The download cannot be cancelled, so it is raced with the abort. A reader must not delay a stop.
  const readerLeft = once(signal, 'abort').then(() => Promise.reject<string>(signal.reason))
  while (true) {
    try {
      return await Promise.race([core.blobs.fetch(blob, author, id), readerLeft])
    } catch (error) {
      if (codeOf(error) !== 'unavailable') throw error
      if (!follow) throw unavailable(core, author, error)
      await nextEvent([[core.blobs, 'sources']], { signal })
    }
  }
}

function unavailable({ crew }: Core, author: string, cause: unknown): CrewError {
  const remedy = `Try again when ${crew.roster.nameOf(author)} is back, or wait for it with --follow.`
  return new CrewError(
    'unavailable',
    `The report has not reached this station: ${messageOf(cause)}. ${remedy}`,
  )
}
