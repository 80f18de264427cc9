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
  onError(error: unknown): void
}): Promise<Projection<V>> {
  const { log, store, environment, version, onError } = options
  const table = new Table(store)
  const saved = table.get<Checkpoint>(checkpointKey)
  const usable =
    saved?.version === version &&
    saved.archive === log.archive.id &&
    saved.station === log.station &&
    saved.sequence <= log.archive.sequence
  if (!usable) {
    // First, so that a crash while clearing cannot leave a checkpoint over half the rows.
    await store.write([[checkpointKey, undefined]], { sync: true })
    await store.clear()
    // Or the old files would keep words that a later redaction could not find.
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
    if (table.unsavedRows >= limits.viewFlushRows) await table.save()
  }

  let cancelSave: (() => void) | undefined
  const save = () => {
    cancelSave?.()
    cancelSave = undefined
    return table.save().catch(onError)
  }
  log.on('stored', (run) => {
    apply(run)
    if (table.unsavedRows >= limits.viewFlushRows) void save()
    else cancelSave ??= environment.after(limits.viewFlushMs, save)
  })
  log.on('rewritten', (segment) => views.refresh?.(segment))
  return { views, close: save }
}
