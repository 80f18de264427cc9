import pLimit from 'p-limit'
import { codeOf, messageOf } from '../../base/errors.ts'
import type { Blob } from '../../base/generated/records.ts'
import { limits } from '../../base/limits.ts'
import { assignmentIdOf } from '../../crew/assignments/view.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { blobIn } from '../../crew/retention/blob-references.ts'
import type { Entry } from '../../log/entry.ts'
import type { BranchDelivery } from '../assignments/branch-delivery.ts'
import type { Core } from '../kernel/core.ts'
import type { WithKeepTime } from '../kernel/settings.ts'

import { isWanted } from './policy.ts'

/**
 * Fetches blobs in the background. Every station gets every report. Code is carried by bystanders only while the
 * station it is meant for is away, which is what lets two stations that are never online together work as a pair.
 */
export class BlobPrefetchService {
  readonly #core: Core & WithKeepTime
  readonly #branches: BranchDelivery
  readonly #inTurn = pLimit(limits.blobDownloads)
  /** Under way, or waiting until somebody may have the blob. */
  readonly #taken = new Set<string>()
  readonly #stuck = new Set<string>()

  constructor(core: Core & WithKeepTime, branches: BranchDelivery) {
    this.#core = core
    this.#branches = branches
    core.crew.on('records', () => this.#consider())
    core.log.on('stored', ({ segments }) => {
      // Only the newest segment is likely to hold a report that is still open.
      for (const entry of segments.at(-1)?.entries ?? [])
        if (kinds.reportOpened.of(entry)) setTimeout(() => this.#meet(entry), limits.liveCopyDelayMs).unref()
    })
    core.blobs.on('sources', () => {
      this.#stuck.clear()
      this.#consider()
    })
    this.#consider()
  }

  /** A report to this station is copied while it is written. */
  #meet(opened: Entry): void {
    const { crew, blobs, log } = this.#core
    if (log.problem || !crew.roster.counts(opened)) return
    const isForUs = kinds.reportOpened.of(opened)?.to.some(({ station }) => station === crew.self)
    if (isForUs && !crew.reports.get(opened.id)?.closed) blobs.copyLive(opened.station, opened.id)
  }

  #consider(): void {
    const { crew, say } = this.#core
    for (const id of crew.blobReferences.pending) {
      if (this.#taken.has(id) || this.#stuck.has(id)) continue
      const entry = crew.archive.entry(id)
      const blob = entry && blobIn(entry)
      const errand = entry && blob ? this.#errandFor(entry, blob) : 'nothing'
      if (errand === 'nothing') crew.blobReferences.settle(id)
      if (typeof errand === 'string') continue
      this.#taken.add(id)
      this.#inTurn(errand)
        .then(() => crew.blobReferences.settle(id))
        .catch((error) => {
          this.#stuck.add(id)
          if (codeOf(error) !== 'unavailable') say(`could not fetch a blob: ${messageOf(error)}`)
        })
        .finally(() => this.#taken.delete(id))
    }
  }

  #errandFor(entry: Entry, blob: Blob): (() => Promise<unknown>) | 'nothing' | 'later' {
    const { crew, blobs, mesh } = this.#core
    const report = kinds.reportClosed.of(entry)?.report
    const fetch = () => blobs.fetchNearby(blob, entry.station, report)
    if (!crew.roster.counts(entry) || !isWanted(this.#core, entry, Date.now() - this.#core.keepMs)) {
      if (report) blobs.discardLive(report)
      return 'nothing'
    }
    if (report) return fetch

    const assignment = crew.assignments.get(assignmentIdOf(entry) ?? '')
    if (!assignment) return 'later'
    if (kinds.ending.of(entry)) {
      if (assignment.summoner === crew.self) return () => this.#branches.deliver(assignment)
      return mesh.isOnline(assignment.summoner) ? 'nothing' : fetch
    }
    if (assignment.acceptance || assignment.end) return 'nothing'
    // A host does not wait for a free slot, since by then the summoner may be gone.
    if (assignment.host === crew.self) return () => blobs.fetch(blob, entry.station)
    return mesh.isOnline(assignment.host) ? 'later' : fetch
  }
}
