import pLimit from 'p-limit'
import type { Blob } from '../../base/generated/records.ts'
import { limits } from '../../base/limits.ts'
import { assignmentIdOf } from '../../crew/assignments/view.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { short } from '../../crew/kernel/quoting.ts'
import { blobIn } from '../../crew/retention/blob-references.ts'
import type { Entry } from '../../log/entry.ts'
import type { WithBranches } from '../assignments/branch-delivery.ts'
import type { Core } from '../kernel/core.ts'
import type { Job } from '../kernel/reconciler.ts'
import { Reconciler } from '../kernel/reconciler.ts'
import type { WithKeepTime } from '../kernel/settings.ts'
import { isWanted } from './policy.ts'

type PrefetchDeps = Core & WithBranches & WithKeepTime

/**
 * Fetches blobs in the background, and delivers the branches that they hold. Every station fetches every
 * report. A station fetches code meant for another only while that one is offline, so that two stations that
 * are never online together can still exchange code.
 */
export class BlobPrefetchService {
  readonly #core: PrefetchDeps
  readonly #reconciler: Reconciler
  readonly #downloads = pLimit(limits.blobDownloads)

  constructor(core: PrefetchDeps) {
    this.#core = core
    const { crew, log, blobs, localStore, environment } = core
    this.#reconciler = new Reconciler(core, 'fetch reports and code', () => this.#plan())
    crew.on('records', this.#reconciler.wake)
    blobs.on('sources', this.#reconciler.retryUnavailable)
    // `wait` or `apply` may have settled a delivery that was failing here.
    localStore.on('put', (topic) => (topic === 'landing' || topic === 'applied') && this.#reconciler.wake())
    log.on('stored', ({ segments }) => {
      // Only the newest segment is likely to hold a report that is still open.
      for (const entry of segments.at(-1)?.entries ?? [])
        if (kinds.reportOpened.of(entry))
          environment.after(limits.liveCopyDelayMs, () => this.#copyIfOpen(entry))
    })
  }

  /** Does not wait for downloads, which resume after the next start. */
  stop(): void {
    void this.#reconciler.stop()
  }

  /** A report to this station is copied while it is still being written. */
  #copyIfOpen(opened: Entry): void {
    const { crew, blobs, log } = this.#core
    if (log.problem || !crew.roster.counts(opened)) return
    const isForUs = kinds.reportOpened.of(opened)?.to.some(({ station }) => station === crew.self)
    if (isForUs && !crew.reports.get(opened.id)?.closed) blobs.copyLive(opened.station, opened.id)
  }

  #plan(): void {
    const { archive, blobReferences } = this.#core.crew
    for (const id of blobReferences.pending) {
      if (this.#reconciler.isBusy(id)) continue
      const entry = archive.entry(id)
      const blob = entry && blobIn(entry)
      const fetch = entry && blob ? this.#fetchFor(entry, blob) : 'never'
      if (fetch === 'never') blobReferences.settle(id)
      if (typeof fetch === 'string') continue
      const run = () => this.#downloads(fetch.run).then(() => blobReferences.settle(id))
      this.#reconciler.want({ key: id, description: fetch.description, run, isIndependent: true })
    }
  }

  #fetchFor(entry: Entry, blob: Blob): Pick<Job, 'description' | 'run'> | 'never' | 'later' {
    const { crew, blobs, mesh, branches, environment, keepMs } = this.#core
    const report = kinds.reportClosed.of(entry)?.report
    if (!crew.roster.counts(entry) || !isWanted(this.#core, entry, environment.now() - keepMs)) {
      if (report) blobs.discardLive(report)
      return 'never'
    }
    const fetchNearby = () => blobs.fetchNearby(blob, entry.station, report)
    if (report) return { description: `fetch report ${short(report)}`, run: fetchNearby }

    const assignment = crew.assignments.get(assignmentIdOf(entry) ?? '')
    if (!assignment) return 'later'
    const description = `fetch the code of assignment ${short(assignment.id)}`
    if (kinds.ending.of(entry)) {
      if (assignment.summoner !== crew.self)
        return mesh.isOnline(assignment.summoner) ? 'never' : { description, run: fetchNearby }
      if (!branches.isOwed(assignment)) return 'never'
      return {
        description: `deliver the branch of assignment ${short(assignment.id)}`,
        run: () => branches.deliver(assignment),
      }
    }
    if (assignment.acceptance || assignment.end) return 'never'
    // The host fetches the code at once, because the summoner may be offline by the time a slot is free.
    if (assignment.host === crew.self) return { description, run: () => blobs.fetch(blob, entry.station) }
    return mesh.isOnline(assignment.host) ? 'later' : { description, run: fetchNearby }
  }
}
