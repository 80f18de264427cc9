import { Level } from 'level'
import { CrewError, codeOf, messageOf } from '../base/errors.ts'
import { limits } from '../base/limits.ts'
import type { Store } from './store.ts'

const pageRows = 1000

/** LevelDB's lock dies with its process, so it also keeps a home to one station with nothing to clean up. */
export async function openLevelStore(folder: string): Promise<Store> {
  const db = new Level<string, Uint8Array>(folder, {
    valueEncoding: 'buffer',
    writeBufferSize: limits.storeBufferBytes,
  })
  try {
    await db.open()
  } catch (error) {
    const cause = (error as Error).cause ?? error
    if (codeOf(cause) === 'LEVEL_LOCKED') throw new CrewError('locked', `Another station is using ${folder}.`)
    throw new CrewError('damaged-store', `Cannot open ${folder}: ${messageOf(cause)}`, { cause })
  }
  return {
    get: (key) => db.getSync(key),
    write(rows, options) {
      const batch = db.batch()
      for (const [key, value] of rows) {
        if (value) batch.put(key, value)
        else batch.del(key)
      }
      return batch.write(options)
    },
    async *scan(range) {
      const iterator = db.iterator({ ...range, highWaterMarkBytes: limits.segmentBytes })
      try {
        for (
          let page = await iterator.nextv(pageRows);
          page.length > 0;
          page = await iterator.nextv(pageRows)
        ) {
          yield page
        }
      } finally {
        await iterator.close()
      }
    },
    clear: () => db.clear(),
    close: () => db.close(),
  }
}
