import { readdir, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { limits } from '../../base/limits.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import type { Core } from '../kernel/core.ts'
import type { Job } from '../kernel/reconciler.ts'
import { Reconciler } from '../kernel/reconciler.ts'
import type { WithKeepTime } from '../kernel/settings.ts'
import { isFinished, isWanted, keepsCodeOf } from './policy.ts'

/** Collects old blobs, screens, worktrees and git objects, after the start and then every few hours. */
export class GcService {
  readonly #core: Core & WithKeepTime
  readonly #reconciler: Reconciler

  constructor(core: Core & WithKeepTime) {
    this.#core = core
    const description = 'collect old files'
    this.#reconciler = new Reconciler(core, description)
    const job: Job = {
      key: 'gc',
      description,
      run: () => this.collect(core.keepMs).then(() => this.#reconciler.request(job, limits.gcMs)),
    }
    this.#reconciler.request(job, limits.firstGcMs)
  }

  async stop(): Promise<void> {
    await this.#reconciler.stop()
    // The operator may have started a collection too.
    await this.#core.locks.run('gc', async () => {})
  }

  collect(ageMs: number) {
    const { crew, blobs, layout, code, locks, environment } = this.#core
    return locks.run('gc', async () => {
      const cutoffMs = environment.now() - ageMs
      const unwanted = (await blobs.store.files()).filter(
        ({ hash }) =>
          !crew.blobReferences.recordsFor(hash).some((entry) => isWanted(this.#core, entry, cutoffMs)),
      )
      const ended = (await readdir(layout.screens)).filter(
        (id) => !crew.assignments.open.some((open) => open.id === id),
      )
      // A blob is stored just before the record that names it, so a blob without a record gets a grace
      // period.
      const isNamed = ({ hash }: { hash: string }) => crew.blobReferences.recordsFor(hash).length > 0
      const strayCutoffMs = Math.min(cutoffMs, environment.now() - limits.staleScratchMs)
      return {
        blobs: await removeOld(
          unwanted.map((file) => ({ ...file, cutoffMs: isNamed(file) ? cutoffMs : strayCutoffMs })),
        ),
        screens: await removeOld(ended.map((id) => ({ path: join(layout.screens, id), cutoffMs }))),
        ...(await code.prune(await this.#keptCommits(cutoffMs), cutoffMs)),
      }
    })
  }

  async #keptCommits(cutoffMs: number): Promise<Set<string>> {
    const { crew, localStore } = this.#core
    const kept = (await crew.assignments.list({}))
      .filter((one) => keepsCodeOf(this.#core, one, cutoffMs))
      .flatMap((one) => crew.assignments.followUpChain(one))
    const workflows = [
      ...(await crew.workflows.list('tasks', {})),
      ...(await crew.workflows.list('plans', {})),
    ]
    const unfinished = workflows.filter(
      ({ id, station }) =>
        crew.roster.isKeyOf(crew.self, station) &&
        (!isFinished(crew, id) || localStore.get('landing', id)?.problem),
    )
    const snapshots = [
      ...kept.map(({ code }) => code?.snapshot),
      ...unfinished.flatMap((entry) => [
        (kinds.task.of(entry) ?? kinds.plan.of(entry))?.start,
        ...kinds.step.among(crew.workflows.records(entry.id)).map(({ facts }) => facts.snapshot),
      ]),
    ]
    return new Set([
      ...kept.flatMap(({ change }) => change?.commit ?? []),
      ...snapshots.flatMap((one) => (one ? [one.commit, one.base] : [])),
    ])
  }
}

async function removeOld(files: { path: string; cutoffMs: number }[]): Promise<number> {
  let removed = 0
  for (const { path, cutoffMs } of files) {
    const found = await stat(path).catch(() => undefined)
    if (!found || found.mtimeMs > cutoffMs) continue
    await rm(path, { force: true })
    removed++
  }
  return removed
}

export interface WithGcService {
  gcService: GcService
}
