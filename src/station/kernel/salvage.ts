import { existsSync } from 'node:fs'
import { cp, readdir, rename, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { codeOf, messageOf } from '../../base/errors.ts'
import type { HomeLayout } from '../../base/home.ts'
import { Archive } from '../../log/archive.ts'
import { realEnvironment } from '../../log/environment.ts'
import { prefixes } from '../../log/keys.ts'
import { openLevelStore, repairLevelStore } from '../../log/level-store.ts'
import { type Store, startingWith } from '../../log/store.ts'
import { checkRun } from '../../log/validate.ts'
import type { Core } from './core.ts'
import type { Say } from './log-file.ts'

/** Opens a store. If it is damaged, `recover` supplies the store to use instead. */
export async function openOrRecover(
  open: () => Promise<Store>,
  say: Say,
  recover: () => Promise<Store>,
): Promise<Store> {
  return open().catch((error) => {
    if (codeOf(error) !== 'damaged-store') throw error
    say(messageOf(error).replace(/ `crewmesh restart`.*/, ''))
    return recover()
  })
}

/**
 * Opens the log's store. A damaged one is copied for `salvage`, moved aside, and replaced by an empty one.
 */
export function openLogStore(layout: HomeLayout, say: Say): Promise<Store> {
  const open = async () => {
    const store = await openLevelStore(layout.log)
    await Archive.open(store, realEnvironment).catch((error) =>
      store.close().then(() => Promise.reject(error)),
    )
    return store
  }
  return openOrRecover(open, say, async () => {
    const aside = `${layout.log}.damaged-${Date.now()}`
    await rm(layout.salvage, { recursive: true, force: true })
    await cp(layout.log, layout.salvage, { recursive: true })
    await rename(layout.log, aside)
    say(`set the damaged log aside as ${aside}`)
    return open()
  })
}

/**
 * Deletes the damaged logs that were moved aside, since they may hold redacted text. Whatever can be
 * recovered from them is already in the log, or still in the copy that `salvage` reads.
 */
export async function discardDamagedLogs({ log }: HomeLayout): Promise<void> {
  for (const name of await readdir(dirname(log))) {
    const path = join(dirname(log), name)
    if (path.startsWith(`${log}.damaged-`)) await rm(path, { recursive: true })
  }
}

/**
 * Ingests every segment of a damaged log that still verifies, since some may never have reached a peer.
 * `isWhole` is false if a segment's parent is missing. The copy is then kept for another attempt.
 */
export async function salvage({ log, layout }: Pick<Core, 'log' | 'layout'>): Promise<{ isWhole: boolean }> {
  if (!existsSync(layout.salvage)) return { isWhole: true }
  const store = await repairLevelStore(layout.salvage)
  let isWhole = true
  try {
    for await (const page of store.scan(startingWith(prefixes.segment))) {
      const runs = page.map(([, bytes]) => checkRun([bytes], { crew: log.crew, isMember: () => true }))
      const outcomes = await Promise.all(runs.map((run) => typeof run !== 'string' && log.ingest(run)))
      isWhole &&= !outcomes.includes('missing-parent')
    }
  } finally {
    await store.close()
  }
  if (isWhole) await rm(layout.salvage, { recursive: true })
  return { isWhole }
}
