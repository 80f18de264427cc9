import { appendFile } from 'node:fs/promises'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { type Actor, type FactsOf, kinds, theOperator } from '../../crew/kernel/kinds.ts'
import { Masker } from '../../crew/kernel/masking.ts'
import { operator } from '../../crew/kernel/names.ts'
import type { LiveFile } from '../../mesh/live-file.ts'
import type { Core } from '../kernel/core.ts'
import { write } from '../kernel/write.ts'

const toNobody: FactsOf<typeof kinds.reportOpened> = { to: [], all: false, chain: '', turns: 0 }

/**
 * Writes a report to a live file, which other stations can already follow, and turns it into a blob on close.
 */
export class ReportWriter {
  readonly id: string
  readonly #core: Core
  readonly #actor: Actor
  readonly #file: LiveFile
  readonly #masker: Masker | undefined
  #closing: Promise<void> | undefined

  private constructor(core: Core, actor: Actor, { id, file }: { id: string; file: LiveFile }) {
    this.id = id
    this.#core = core
    this.#actor = actor
    this.#file = file
    this.#masker = isExact(core, actor) ? undefined : new Masker()
  }

  static async open(core: Core, actor: Actor, topic: string, addressed = toNobody): Promise<ReportWriter> {
    const announce = async () =>
      (await write(core.log, actor, kinds.reportOpened, addressed, { text: topic })).id
    return new ReportWriter(core, actor, await core.blobs.store.startLive(announce))
  }

  get bytes(): number {
    return this.#file.bytes
  }

  write(chunk: Uint8Array): void {
    requireReportSize(this.#file.bytes + chunk.length)
    this.#file.write(this.#masker?.push(chunk) ?? chunk)
  }

  close(options: { cutShort: boolean }): Promise<void> {
    this.#closing ??= this.#seal(options.cutShort)
    return this.#closing
  }

  async #seal(cutShort: boolean): Promise<void> {
    if (this.#masker) this.#file.write(this.#masker.end())
    const hash = this.#file.end()
    await this.#file.writtenOut()
    await seal(this.#core, this.id, { cutShort, actor: this.#actor, hash })
  }
}

/**
 * A person's or a command's report keeps its exact bytes. Any other is masked, as the text of a record is.
 */
function isExact({ crew }: Core, { name, assignment }: Actor): boolean {
  const own = assignment && crew.assignments.get(assignment)
  return own ? own.acceptance?.facts.runtime !== 'agent' : name === operator
}

export function requireReportSize(bytes: number): void {
  if (bytes > limits.reportBytes) {
    throw new CrewError(
      'too-large',
      `A report may hold ${limits.reportBytes / 2 ** 20} MiB. Split or compress it.`,
    )
  }
}

async function seal(
  { blobs, log }: Core,
  report: string,
  how: { cutShort: boolean; actor?: Actor; hash?: string },
) {
  const blob = await blobs.store.keep(blobs.store.livePath(report), how.hash)
  await write(log, how.actor ?? theOperator, kinds.reportClosed, { report, blob, cutShort: how.cutShort })
  await blobs.store.dropLive(report)
}

/** Closes, with as much as they hold, the reports that were being written when the station went down. */
export async function closeAbandonedReports(core: Core): Promise<void> {
  const { blobs, crew } = core
  const abandoned = await blobs.store.abandoned()
  if (abandoned.length === 0) return
  for (const { id, opened, closed } of await crew.reports.list()) {
    if (closed || opened.station !== crew.self) continue
    // A report that had only just been announced has no file yet, so an empty one is created.
    await appendFile(blobs.store.livePath(id), '', { mode: 0o600 })
    await seal(core, id, { cutShort: true })
  }
  for (const id of abandoned) await blobs.store.dropLive(id)
}
