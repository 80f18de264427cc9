import { EventEmitter } from 'node:events'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { until } from '../../base/waiting.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { short } from '../../crew/kernel/quoting.ts'
import { addressingOf } from '../../crew/mail/view.ts'
import type { Entry } from '../../log/entry.ts'
import type { WithScreens } from '../assignments/screens.ts'
import type { Core } from '../kernel/core.ts'
import { Reconciler } from '../kernel/reconciler.ts'
import { discardDamagedLogs } from '../kernel/salvage.ts'

/** Whether every record that names this blob belongs to a redacted report. */
const isRedactedBlob = ({ crew }: Core, hash: string): boolean =>
  crew.blobReferences
    .recordsFor(hash)
    .every((entry) => crew.redactions.has(kinds.reportClosed.of(entry)?.report ?? ''))

const logJob = 'log'

/** Carries out redactions, down to the bytes on this station's disk. */
export class RedactionService {
  readonly #core: Core & WithScreens
  readonly #reconciler: Reconciler
  readonly #events = new EventEmitter<{ planned: [] }>().setMaxListeners(0)
  /** Records that need no further look, unless the membership changes or another redaction names them. */
  readonly #settled = new Set<string>()

  constructor(core: Core & WithScreens) {
    this.#core = core
    const { crew, blobs } = core
    this.#reconciler = new Reconciler(core, 'carry out redactions', () => this.#plan())
    const wakeIfOpen = () =>
      crew.redactions.named.pending.size > this.#settled.size && this.#reconciler.wake()
    crew.on('roster', () => this.#settled.clear())
    crew.on('records', ({ segments }) => {
      // An earlier redaction of the same record may not have counted.
      for (const { facts } of kinds.redaction.among(segments.flatMap(({ entries }) => entries)))
        this.#settled.delete(facts.record)
    })
    crew.on('changed', wakeIfOpen)
    blobs.on('fetched', () => {
      // A download may have been under way as its report was redacted.
      this.#settled.clear()
      wakeIfOpen()
    })
  }

  stop(): Promise<void> {
    return this.#reconciler.stop()
  }

  /**
   * Resolves once these redacted records have left this station's files. Rejects if erasing them keeps
   * failing, or takes too long.
   */
  async waitUntilErased(ids: string[], signal: AbortSignal): Promise<void> {
    const { crew, health } = this.#core
    const reconciler = this.#reconciler
    const isErased = () =>
      this.#logWork(ids).scrub.length === 0 &&
      ids.every(
        (id) => !reconciler.isBusy(id) && this.#copiesOf(crew.archive.entry(id)).removals.length === 0,
      )
    const problem = () => [logJob, ...ids].map((key) => reconciler.problemWith(key)).find(Boolean)
    reconciler.retryNow()
    await until(
      () => isErased() || problem(),
      [
        [this.#events, 'planned'],
        [health, 'changed'],
      ],
      { signal, timeoutMs: limits.eraseWaitMs },
    )
    if (isErased()) return
    const cause = problem()
    throw new CrewError(
      'outcome-unknown',
      `It is redacted, but this station's own files have yet to be rewritten${cause ? ` (${cause})` : ''}. The station keeps trying; see \`crewmesh status\`.`,
    )
  }

  #plan(): void {
    const { crew } = this.#core
    const open = [...crew.redactions.named.pending].filter((id) => !this.#settled.has(id))
    const { scrub, restore } = this.#logWork(open)
    const inLog = new Set([...scrub, ...restore])
    if (inLog.size > 0)
      this.#reconciler.want({
        key: logJob,
        description: 'erase redacted text from the log',
        run: () => this.#rewriteLog(scrub, restore),
      })
    // Each record's copies are a job of their own, so that one file that cannot be removed holds up no other.
    for (const id of open) {
      const { removals, isPending } = this.#copiesOf(crew.archive.entry(id))
      const run = () => Promise.all(removals.map((remove) => remove()))
      if (removals.length > 0)
        this.#reconciler.want({
          key: id,
          description: `erase the copies of redacted record ${short(id)}`,
          run,
        })
      else if (!isPending && !inLog.has(id)) this.#settled.add(id)
    }
    this.#events.emit('planned')
  }

  #logWork(ids: string[]): { scrub: string[]; restore: string[] } {
    const { crew, localStore } = this.#core
    const { erase, restore } = crew.redactions.due(ids)
    // A failure or a crash may have come between erasing the text and rewriting the files.
    const scrub = ids.filter(
      (id) => crew.redactions.has(id) && (erase.includes(id) || !localStore.get('scrubbed', id)),
    )
    return { scrub, restore }
  }

  async #rewriteLog(scrub: string[], restore: string[]): Promise<void> {
    const { crew, localStore, log, layout } = this.#core
    // A `scrubbed` entry left by an earlier redaction would make a failure below look like success.
    for (const id of [...scrub, ...restore])
      if (localStore.get('scrubbed', id)) await localStore.put('scrubbed', id, false)
    if (restore.length > 0) await log.restore(restore)
    if (scrub.length === 0) return
    await log.scrub(scrub)
    await crew.memory.scrub(scrub)
    await discardDamagedLogs(layout)
    for (const id of scrub) await localStore.put('scrubbed', id, true)
  }

  /**
   * The copies of a redacted record outside the log: a report's blob, and the screens of agents that wrote or
   * were shown the text. A screen is removed only after its assignment ends. `isPending` means that more may
   * need removing later.
   */
  #copiesOf(entry: Entry | undefined): { removals: (() => Promise<void>)[]; isPending: boolean } {
    const core = this.#core
    const { crew, blobs, screens } = core
    if (!entry || !crew.redactions.has(entry.id)) return { removals: [], isPending: !entry }
    const report = crew.reports.get(entry.id)
    const hash = report?.closed?.blob.hash
    const involved = [
      entry.id,
      entry.record.assignment,
      ...(addressingOf(entry)?.to ?? []).map(({ assignment }) => assignment),
    ]
    const shown = involved.filter((id) => id && screens.has(id))
    const closed = shown.filter((id) => crew.assignments.get(id)?.end)
    const hasBlob = hash && blobs.store.holdsAny(hash) && isRedactedBlob(core, hash)
    return {
      removals: [
        ...closed.map((id) => () => screens.remove(id)),
        ...(hasBlob ? [() => blobs.store.remove(hash)] : []),
      ],
      isPending: closed.length < shown.length || (report !== undefined && !hash),
    }
  }
}

export interface WithRedactionService {
  redactionService: RedactionService
}
