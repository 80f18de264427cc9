import { EventEmitter } from 'node:events'
import { kinds } from '../../crew/kernel/kinds.ts'
import { addressingOf } from '../../crew/mail/view.ts'
import type { Entry } from '../../log/entry.ts'
import type { WithScreens } from '../assignments/screens.ts'
import type { Core } from '../kernel/core.ts'
import { Chores } from '../kernel/reconciler.ts'
import { discardDamagedLogs } from '../kernel/salvage.ts'

/** Whether only redacted reports have this content. */
export const isRedactedBlob = ({ crew }: Core, hash: string): boolean =>
  crew.blobReferences
    .naming(hash)
    .every((entry) => crew.redactions.has(kinds.reportClosed.of(entry)?.report ?? ''))

/** Carries out redactions, down to the bytes on this station's disk. */
export class RedactionService extends EventEmitter<{ erased: [] }> {
  readonly #core: Core & WithScreens
  readonly #chores: Chores
  /** Those that need no further look, unless the membership changes or another redaction names them. */
  readonly #settled = new Set<string>()

  constructor(core: Core & WithScreens) {
    super()
    this.setMaxListeners(0)
    this.#core = core
    this.#chores = new Chores(core.say, () => {
      this.emit('erased')
      this.#consider()
    })
    core.crew.on('roster', () => this.#settled.clear())
    core.crew.on('records', ({ segments }) => {
      // An earlier redaction of the same record may not have counted.
      for (const { facts } of kinds.redaction.among(segments.flatMap(({ entries }) => entries)))
        this.#settled.delete(facts.record)
    })
    core.crew.on('changed', () => this.#consider())
    core.blobs.on('fetched', () => {
      // A download may have been under way as its report was redacted.
      this.#settled.clear()
      this.#consider()
    })
    this.#consider()
  }

  stop(): Promise<void> {
    return this.#chores.stop()
  }

  /** Whether there is nothing under way. */
  get isIdle(): boolean {
    return this.#chores.canStart('erasing')
  }

  #consider(): void {
    const { crew, localStore, log, layout } = this.#core
    const { pending } = crew.redactions.named
    if (pending.size === this.#settled.size || !this.#chores.canStart('erasing')) return
    const open = [...pending].filter((id) => !this.#settled.has(id))
    const { erase, restore } = crew.redactions.due(open)
    // A crash may have come between erasing the text and rewriting the files.
    const unscrubbed = open.filter(
      (id) => crew.redactions.has(id) && (erase.includes(id) || !localStore.get('scrubbed', id)),
    )
    const copies = open.map((id) => ({ id, ...this.#copiesOf(crew.archive.entry(id)) }))
    const removals = copies.flatMap(({ removals }) => removals)
    for (const { id, isPending } of copies) if (!isPending) this.#settled.add(id)
    if (unscrubbed.length + restore.length + removals.length === 0) return

    this.#chores.start('erasing', async () => {
      for (const id of restore) await localStore.put('scrubbed', id, false)
      if (restore.length > 0) await log.restore(restore)
      if (unscrubbed.length > 0) await Promise.all([log.scrub(unscrubbed), discardDamagedLogs(layout)])
      await crew.memory.scrub(unscrubbed)
      for (const remove of removals) await remove()
      for (const id of unscrubbed) await localStore.put('scrubbed', id, true)
    })
  }

  /** A report's content, and the screens of the agents that wrote or were shown the text. A screen goes once it is closed. */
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
