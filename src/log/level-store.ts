import { existsSync, writeFileSync } from 'node:fs'
import { open, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { ClassicLevel } from 'classic-level'
import { CrewError, codeOf, messageOf } from '../base/errors.ts'
import { limits } from '../base/limits.ts'
import type { Store } from './store.ts'

const pageRows = 1000
/** LevelDB's magic number, which ends every complete table file. */
const tableEnd = Buffer.from('57fb808b247547db', 'hex')
/** A marker file. A read or write that meets damage creates it, so that the next start reports the damage. */
const damageMark = 'DAMAGED'

/**
 * Opens a store. LevelDB's lock also keeps a second station out of the home. The lock ends with its process,
 * so a crash leaves no stale one.
 */
export async function openLevelStore(folder: string): Promise<Store> {
  const db = new ClassicLevel<string, Uint8Array>(folder, {
    valueEncoding: 'buffer',
    writeBufferSize: limits.storeBufferBytes,
    maxOpenFiles: limits.storeOpenFiles,
  })
  const damaged = (problem: string) =>
    new CrewError(
      'damaged-store',
      `${folder} is damaged: ${problem}. \`crewmesh restart\` sets it aside and refills it from the crew.`,
    )
  const explain = (error: unknown): never => {
    if (!isDamage(error)) throw error
    writeFileSync(join(folder, damageMark), '')
    throw damaged(messageOf(error))
  }
  try {
    await db.open()
  } catch (error) {
    const cause = (error as Error).cause ?? error
    if (codeOf(cause) === 'LEVEL_LOCKED') throw new CrewError('locked', `Another station is using ${folder}.`)
    throw isDamage(cause)
      ? damaged(messageOf(cause))
      : new CrewError('cannot-start', `Cannot open ${folder}: ${messageOf(cause)}`, { cause })
  }
  const problem = existsSync(join(folder, damageMark))
    ? 'a read has failed'
    : await findTruncatedTable(folder, db.getProperty('leveldb.sstables'))
  if (problem) throw await db.close().then(() => damaged(problem))

  return {
    get(key) {
      try {
        return db.getSync(key)
      } catch (error) {
        return explain(error)
      }
    },
    write(rows, options) {
      const batch = db.batch()
      for (const [key, value] of rows) {
        if (value) batch.put(key, value)
        else batch.del(key)
      }
      return batch.write(options).catch(explain)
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
      } catch (error) {
        explain(error)
      } finally {
        await iterator.close()
      }
    },
    compact: (first, last) => db.compactRange(first, last),
    clear: () => db.clear(),
    close: () => db.close(),
  }
}

const isDamage = (error: unknown) =>
  codeOf(error) === 'LEVEL_CORRUPTION' || /^Corruption|\.ldb: Invalid argument/.test(messageOf(error))

/**
 * Describes the first table file that is cut short, if any is. LevelDB itself would notice only on reading
 * that table, which may be long after the start.
 */
async function findTruncatedTable(folder: string, listing: string): Promise<string | undefined> {
  for (const [, number = '', size] of listing.matchAll(/^ (\d+):(\d+)\[/gm)) {
    const name = `${number.padStart(6, '0')}.ldb`
    // A compaction may have removed it meanwhile.
    const file = await open(join(folder, name)).catch(() => undefined)
    const read = await file
      ?.read(Buffer.alloc(tableEnd.length), 0, tableEnd.length, Number(size) - tableEnd.length)
      .finally(() => file.close())
    if (read && !tableEnd.equals(read.buffer)) return `${name} is cut short`
  }
  return undefined
}

/** Keeps whatever can still be read of a damaged store. */
export async function repairLevelStore(folder: string): Promise<Store> {
  await rm(join(folder, damageMark), { force: true })
  await ClassicLevel.repair(folder)
  return openLevelStore(folder)
}
