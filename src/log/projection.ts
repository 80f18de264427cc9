import { CrewError, messageOf } from '../base/errors.ts'
import { limits } from '../base/limits.ts'
import type { Run } from './archive.ts'
import type { Environment } from './environment.ts'
import type { Log } from './log.ts'
import type { Segment } from './segment.ts'
import type { Store } from './store.ts'
import { Table } from './table.ts'

export interface Views {
  /** Reads whatever is kept in memory from the table. */
  load(): Promise<void>
  apply(run: Run): void
  /** Tells listeners of the run that was just applied. By now its rows and its checkpoint are in the table. */
  announce?(run: Run): void
  /** Text was erased from a segment or restored to it, so whatever is kept of its entries is out of date. */
  refresh?(segment: Segment): void
}

interface Checkpoint {
  version: number
  archive: string
  station: string
  sequence: number
}

const checkpointKey = 'checkpoint'

export interface Projection<V extends Views> {
  views: V
  close(): Promise<void>
}

/**
 * Brings views level with the log and keeps them there. They are saved behind it, with a checkpoint, so a start
 * replays only the tail. Views of another version, key or copy of the log are rebuilt.
 */
export async function project<V extends Views>(options: {
  log: Log
  store: Store
  environment: Environment
  version: number
  create(table: Table): V
  /** A save has failed. Its rows are kept for the next. */
  onError(error: unknown): void
  /** A view has thrown. The views stay as they are until the next start, while the log goes on. */
  onFailure(error: CrewError): void
}): Promise<Projection<V>> {
  const { log, store, environment, version, onError, onFailure } = options
  const table = new Table(store)
  const saved = table.get<Checkpoint>(checkpointKey)
  const usable =
    saved?.version === version &&
    saved.archive === log.archive.id &&
    saved.station === log.station &&
    saved.sequence <= log.archive.sequence
  if (!usable) {
    // The checkpoint goes first, so that a crash while clearing cannot leave it standing over half the rows.
    await store.write([[checkpointKey, undefined]], { sync: true })
    await store.clear()
    // Without compaction, the old files would keep words that a later redaction could not find.
    await store.compact('', '\x7f')
  }

  const views = options.create(table)
  const apply = (run: Run) => {
    views.apply(run)
    table.put(checkpointKey, {
      version,
      archive: log.archive.id,
      station: log.station,
      sequence: run.sequence,
    } satisfies Checkpoint)
  }
  await views.load()
  for await (const run of log.archive.runsAfter(usable ? saved.sequence : 0)) {
    apply(run)
    views.announce?.(run)
    if (table.unsavedRows >= limits.viewFlushRows) await table.save()
  }

  let failure: CrewError | undefined
  let cancelSave: (() => void) | undefined
  const save = async () => {
    cancelSave?.()
    cancelSave = undefined
    if (!failure) await table.save().catch(onError)
  }
  /** A view that throws leaves its run half applied. Saving those rows would have the next start count them twice. */
  const update = (change: () => void): boolean => {
    if (failure) return false
    try {
      change()
      return true
    } catch (cause) {
      const problem = `The station could not update its views of the log (${messageOf(cause)}).`
      failure = new CrewError('views-failed', `${problem} Nothing is lost. Run \`crewmesh restart\`.`, {
        cause,
      })
      table.abandon(failure)
      onFailure(failure)
      return false
    }
  }
  log.on('stored', (run) => {
    if (!update(() => apply(run))) return
    if (table.unsavedRows >= limits.viewFlushRows) void save()
    else cancelSave ??= environment.after(limits.viewFlushMs, () => void save())
    views.announce?.(run)
  })
  log.on('rewritten', (segment) => update(() => views.refresh?.(segment)))
  return { views, close: save }
}
