import type { HomeLayout } from '../../base/home.ts'
import type { Crew } from '../../crew/kernel/crew.ts'
import type { CodeStore } from '../../host/code/code-store.ts'
import type { Environment } from '../../log/environment.ts'
import type { Log } from '../../log/log.ts'
import type { Blobs } from '../../mesh/blobs.ts'
import type { Mesh } from '../../mesh/mesh.ts'
import type { Health } from './health.ts'
import type { LocalStore } from './local-store.ts'
import type { Locks } from './locks.ts'
import type { Say } from './log-file.ts'

/**
 * What every feature may use: the lower layers, opened and wired together. A function that needs more says so
 * in its type, as in `Core & WithMailboxes`. Each `With...` type is declared beside the thing that it names.
 */
export interface Core {
  home: string
  layout: HomeLayout
  say: Say
  /** The clock and timers, which a test may replace. */
  environment: Environment
  log: Log
  crew: Crew
  mesh: Mesh
  blobs: Blobs
  code: CodeStore
  localStore: LocalStore
  locks: Locks
  health: Health
}

/** Registers a step to run when the station stops. The steps run in reverse order. */
export type Defer = (undo: () => unknown) => void

export interface WithStop {
  /** Begins an orderly stop. */
  stop(): void
}
